package awsadmin

import (
	"errors"
	"regexp"
	"strings"

	"github.com/aws/smithy-go"

	"github.com/tingting/tingting/shared/base/i18n"
)

// The regions where a Vietnamese shop is likely to be.
const (
	Singapore = "ap-southeast-1"
	Sydney    = "ap-southeast-2" // the only one of some new accounts
)

// In returns the stack of the same name in another region.
func (s Stack) In(region string) Stack {
	s.AWS.Region = region
	return s
}

var regionInHost = regexp.MustCompile(`[.-]((?:af|ap|ca|eu|il|me|mx|sa|us)-[a-z]+-[0-9])\.`)

// RegionOf returns the region in a database's host name, as Neon, Supabase and RDS write it, or "".
func RegionOf(host string) string {
	if found := regionInHost.FindStringSubmatch(host); found != nil {
		return found[1]
	}
	return ""
}

// Denial says what to do if err is AWS refusing this user or this region, and is otherwise "".
func (s Stack) Denial(err error, language i18n.Language) string {
	var code string
	if e, ok := errors.AsType[smithy.APIError](err); ok {
		code = e.ErrorCode()
	}
	switch {
	case err == nil:
		return ""
	case strings.Contains(err.Error(), "get identity"), strings.HasPrefix(code, "ExpiredToken"):
		return language.Say("Cửa sổ lệnh này chưa đăng nhập AWS. Hãy chạy lệnh trong AWS CloudShell.",
			"This shell is not signed in to AWS. Run the command in AWS CloudShell.")
	case code == "OptInRequired", strings.HasPrefix(code, "SubscriptionRequired"):
		return language.Say("AWS chưa kích hoạt xong tài khoản này. Việc đó có thể mất một, hai ngày.",
			"AWS has not finished activating this account. That can take a day or two.")
	case strings.HasPrefix(code, "AccessDenied"), code == "UnrecognizedClientException", code == "InvalidClientTokenId",
		strings.Contains(err.Error(), "service control policy"):
		return language.Say("AWS không cho bạn làm việc này ở vùng %[1]s. Tài khoản mới có thể chỉ dùng được một vùng, thường là Sydney: "+
			"hãy thêm --region %[2]s vào lệnh. Nếu vùng đã đúng, hãy đăng nhập bằng quyền quản trị.",
			"AWS does not let you do this in %[1]s. A new account may be fixed to one region, often Sydney: "+
				"add --region %[2]s to the command. If the region is right, sign in as an administrator.", s.Region(), Sydney)
	}
	return ""
}
