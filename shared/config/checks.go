package config

import (
	"crypto/x509"
	"fmt"
	"net"
	"net/mail"
	"net/url"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tingting/tingting/shared/vietnam/vietqr"
)

// minKeyLength is the fewest characters in a key or password that the shop chooses.
// An OLD_ twin may have fewer, so that a shop can replace a short key.
const minKeyLength = 12

// check says what is wrong with a text that is not empty, or returns nil.
type check func(s *Settings, text string) *reason

// checks are named by the tags of Settings. One that is nil only says what a setting holds.
var checks = map[string]check{
	"text": nil, // of several lines
	"line": must("phải là một dòng, tối đa 100 ký tự", "must be one line of at most 100 characters", func(text string) bool {
		return utf8.RuneCountInString(text) <= 100 && !strings.ContainsAny(text, "\r\n")
	}),
	"key": must(fmt.Sprintf("phải có ít nhất %d ký tự", minKeyLength),
		fmt.Sprintf("must have at least %d characters; make one with `openssl rand -base64 18`", minKeyLength),
		func(text string) bool { return utf8.RuneCountInString(text) >= minKeyLength }),
	"signing secret": nil, // whsec_ and then base64, as the library that signs will judge
	"url":            webAddress,
	"site":           webAddress, // to which paths are added
	"header": shaped(`^[A-Za-z0-9_.-]+:[ \t]*[^\s[:cntrl:]][^[:cntrl:]]*$`,
		"phải là một header kèm giá trị, như Authorization: Bearer abc", "must be one header with its value, such as Authorization: Bearer abc"),
	"methods": shaped(`^[\w.:-]+([,;\s]+[\w.:-]+)*[,;]?$`,
		"phải là mã các phương thức thanh toán, như bacs,cod", "must list the ids of payment methods, such as bacs,cod"),
	"email": shaped(`^[^@\s,;<>"]+@[^@\s,;<>"]+\.[A-Za-z]+$`,
		"phải là một địa chỉ e-mail, như owner@example.com", "must be one e-mail address, such as owner@example.com"),

	"sender": must("phải là một địa chỉ e-mail, như shop@example.com hoặc Tên shop <shop@example.com>",
		"must be one e-mail address, such as shop@example.com or The Shop <shop@example.com>", func(text string) bool {
			_, err := mail.ParseAddress(text)
			return err == nil
		}),
	"smtp": must("phải có dạng smtp://tên:mật-khẩu@máy-chủ:587. Cách dễ hơn là Các bước bắt đầu › E-mail",
		"must be like smtp://user:password@host:587, or smtps:// for port 465; percent-encode any space, /, ?, # or % in the password", func(text string) bool {
			u, err := url.Parse(text)
			return err == nil && (u.Scheme == "smtp" || u.Scheme == "smtps") && u.Hostname() != "" && strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment == ""
		}),
	"zalo bot token": shaped(`^[A-Za-z0-9:_-]+$`, "phải là token do Zalo Bot Manager gửi, không có dấu cách", "must be the token from Zalo Bot Manager, with no spaces or quotes"),
	"zalo chat":      shaped(`^[A-Za-z0-9._-]{1,64}$`, "phải là mã một cuộc trò chuyện, như zgr-1a2b3c4d5e6f", "must be a chat's id, such as zgr-1a2b3c4d5e6f"),
	"bank": func(_ *Settings, bank string) *reason {
		return payee(bank, "0", "", "không phải ngân hàng mà Tingting biết. Hãy chọn trong danh sách")
	},
	"account": func(s *Settings, account string) *reason {
		if payee(s.Bank, "0", "", "") != nil {
			return nil // the bank is at fault
		}
		return payee(s.Bank, account, "", "phải là số tài khoản ngân hàng, tối đa 19 chữ và số. Ví MoMo không dùng được")
	},
	"memo prefix": func(_ *Settings, prefix string) *reason {
		return payee("Vietcombank", "0", prefix, "dài quá, không còn chỗ cho mã đơn")
	},
	"accounts": func(_ *Settings, accounts string) *reason {
		_, err := vietqr.ParsePayees(accounts)
		return because(err, "phải có dạng VCB:0011223344, các tài khoản khác nhau và cách nhau bằng dấu phẩy")
	},

	"google key": must("phải là nguyên văn tệp khoá JSON của một service account",
		"must be the JSON key of a service account, just as Google gave it; a path goes in TINGTING_GOOGLE_KEY_FILE",
		func(text string) bool { return privateKey(text) != "" }),
	"code verifier": shaped(`^[A-Za-z0-9._~-]{43,128}$`, "phải gồm 43 chữ và số", "must be 43 letters and digits"),
	"verifier file": shaped(`^zalo_verifier[A-Za-z0-9_-]+\.html$`, "phải là tên tệp do Zalo cấp, như zalo_verifierAbC123.html",
		"must be the name of the file from Zalo's console, such as zalo_verifierAbC123.html, with no folder"),
	// An access token lives 25 hours, and a rotation may come an hourly run late.
	"rotation": must("tối đa là 23h, nếu không token sẽ hết hạn giữa hai lần", "must be at most 23h, or the access token expires between rotations",
		func(text string) bool {
			every, _ := time.ParseDuration(text) // it has been read already
			return every <= 23*time.Hour
		}),

	"certificate": must("phải là nội dung một chứng chỉ",
		"must be the text of a certificate, from -----BEGIN CERTIFICATE-----; give a file's path as TINGTING_DATABASE_CA_FILE",
		func(text string) bool { return x509.NewCertPool().AppendCertsFromPEM([]byte(text)) }),
	"host and port": must("phải gồm máy và cổng, như 127.0.0.1:8080", "must be a host and a port, such as 127.0.0.1:8080", func(text string) bool {
		_, _, err := net.SplitHostPort(text)
		return err == nil
	}),
	"domain": shaped(`^(?i)([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)+[a-z][a-z0-9-]+$`,
		"phải là một tên miền, như pay.example.com", "must be a name alone, such as pay.example.com, with no https:// or port"),
	"stack": shaped(`^[a-z][a-z0-9-]{0,39}$`,
		"gồm tối đa 40 chữ thường, số và dấu gạch nối", "must be up to 40 small letters, digits and hyphens, such as tingting-hanoi"),
	"region": shaped(`^[a-z]+(-[a-z]+)+-[0-9]+$`,
		"phải là mã một vùng của AWS, như ap-southeast-1", "must be the code of an AWS region, such as ap-southeast-1"),
}

var webAddress = must("phải là một địa chỉ bắt đầu bằng https://", "must be an address that starts with https:// or http://", func(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Hostname() != "" && (u.Scheme == "http" || u.Scheme == "https")
})

func must(vietnamese, english string, holds func(text string) bool) check {
	return func(_ *Settings, text string) *reason {
		if holds(text) {
			return nil
		}
		return &reason{vietnamese, english}
	}
}

// shaped compiles its pattern only for a setting that is set, which spares a cold start.
func shaped(pattern, vietnamese, english string) check {
	return must(vietnamese, english, func(text string) bool { return regexp.MustCompile(pattern).MatchString(text) })
}

func payee(bank, account, prefix, vietnamese string) *reason {
	_, err := vietqr.NewPayee(bank, account, prefix)
	return because(err, vietnamese)
}

func because(err error, vietnamese string) *reason {
	if err == nil {
		return nil
	}
	return &reason{vietnamese, "cannot be used: " + err.Error()}
}
