package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/idna"

	"github.com/tingting/tingting/infra/tingting/dotenv"
	"github.com/tingting/tingting/shared/base/blob"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/config/saved"
)

// checkDomain returns the name in a typed address. One that is not found yet is
// only warned of, since a new record takes a while to spread.
func (s *setup) checkDomain(ctx context.Context, typed string) (string, error) {
	if _, rest, hasScheme := strings.Cut(typed, "://"); hasScheme {
		typed = rest
	}
	name, err := idna.Lookup.ToASCII(strings.TrimRight(typed, "/."))
	if err == nil {
		_, err = config.From(config.Values{domain: name})
	}
	if err != nil || name == "" {
		return "", errors.New(s.say("Hãy chọn aws, hoặc gõ một tên miền như pay.example.com", "Choose aws, or type a domain such as pay.example.com"))
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if addresses, err := s.LookupHost(ctx, name); err != nil {
		s.tell("Chưa tìm thấy %s. Ở nơi bạn mua tên miền, hãy thêm bản ghi A trỏ tới máy chủ này.",
			"%s is not found yet. Where you bought the domain, add an A record with this server's address.", name)
	} else {
		s.tell("%s đang trỏ tới %s. Đó phải là máy chủ này, với cổng 443 đang mở.",
			"%s leads to %s. That must be this server, with port 443 open.", name, strings.Join(addresses, ", "))
	}
	return name, nil
}

// onServer writes all of the shop's settings to .env, since a service does not get this shell's variables.
func (s *setup) onServer(ctx context.Context, where string) error {
	if s.values[secretID] != "" {
		return errors.New(s.say("Tệp .env ở đây là của một shop trên AWS. Hãy chạy lệnh trong một thư mục trống.",
			"The .env here is that of a shop on AWS. Run this in an empty folder."))
	}
	inUse := s.values[encryptionKey] != "" && (s.values[databaseURL] != "" || s.hasEmbedded())
	// The service has the keys of .env, whatever this shell has.
	inForce, folder := maps.Clone(s.values), s.folder()
	if s.file[encryptionKey] != "" {
		inForce[encryptionKey], inForce[oldKey] = s.file[encryptionKey], s.file[oldKey]
	}
	if s.values[domain] = where; where == onServer {
		s.values[domain] = ""
	}
	if err := s.takeFlags(inForce[encryptionKey]); err != nil {
		return err
	}
	if old := inForce[oldKey]; old != "" && !s.keeps(old) {
		if err := s.checkOldKeyUnneeded(ctx, inForce, folder, inUse); err != nil {
			return err
		}
	}
	if s.values[databaseURL] == "" && s.wasSetUpHere(ctx) {
		s.flags.Database = cmp.Or(s.flags.Database, "embedded")
	}
	if err := s.chooseDatabase(ctx, databaseNeed{inUse: inUse}); err != nil {
		return err
	}
	// It is not asked for, since a server sends no e-mail until the console gives it a mail server.
	if s.flags.Email != "" {
		if err := s.chooseEmail(ctx); err != nil {
			return err
		}
	}
	s.makeKeys()
	settings, err := config.From(s.values)
	if err != nil {
		return err
	}
	if inUse {
		if _, err := s.offerMove(ctx, s.folder(), inForce); err != nil {
			return err
		}
	}
	if err := dotenv.Set(s.Dotenv, s.values); err != nil {
		return err
	}
	if !inUse {
		if err := s.saveLanguage(ctx, s.folder()); err != nil {
			return err
		}
	}
	if settings.DatabasePlan == "neon-free" {
		s.tell("\nLưu ý: máy chủ riêng không để cơ sở dữ liệu ngủ, nên sẽ dùng hết giờ của gói Neon miễn phí vào giữa tháng.",
			"\nWarning: a server never lets its database sleep, so Neon's free hours would end in the middle of each month.")
	}
	if cmp.Or(settings.SMTPURL, readSaved(ctx, s.folder(), s.values).Values["TINGTING_SMTP_URL"]) == "" {
		s.tell("\nMáy chủ này CHƯA gửi cảnh báo qua e-mail. Để bật, điền máy chủ e-mail trong trang quản lý, ở Cài đặt › E-mail.",
			"\nThis server sends NO alerts by e-mail yet. For that, give it a mail server in the console, under Settings › E-mail.")
	}
	if settings.PublicURL == "" {
		s.tell("\nMáy chủ này CHƯA có địa chỉ công khai, nên cổng thanh toán và khách chưa vào được. Khi proxy của bạn đã có địa chỉ https, chạy: %s",
			"\nThis server has NO public address yet, so gateways and customers cannot reach it. Once your proxy has an https address, run: %s",
			"./tingting setup --set PUBLIC_URL=https://…")
	}
	if err := s.showUnit(); err != nil {
		return err
	}
	s.showConsole(s.say("Sau đó mở trang quản lý trên điện thoại, và làm tiếp theo danh sách ở đó.", "Then open the console on your phone, and follow its checklist."),
		cmp.Or(settings.PublicURL, "http://"+settings.Listen))
	return nil
}

// wasSetUpHere knows a server by what setup leaves on one, since without a domain its .env does not say.
func (s *setup) wasSetUpHere(ctx context.Context) bool {
	_, noUnit := os.Stat(filepath.Join(filepath.Dir(s.Dotenv), unitFile))
	bySetup := func(e saved.Entry) bool { return e.By == saved.BySetup }
	return s.file[encryptionKey] != "" && (noUnit == nil || slices.ContainsFunc(readSaved(ctx, s.folder(), s.values).History, bySetup))
}

// hasEmbedded reports whether an embedded Postgres has run in the data folder.
func (s *setup) hasEmbedded() bool {
	_, err := os.Stat(filepath.Join(s.folder().Dir, "postgres"))
	return err == nil
}

// folder is where a server keeps its data.
func (s *setup) folder() blob.Folder {
	dir := cmp.Or(s.values["TINGTING_DATA_DIR"], ".tingting")
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(filepath.Dir(s.Dotenv), dir)
	}
	return blob.Folder{Dir: dir}
}

const unitFile = "tingting.service"

// With KillMode=mixed, serve is asked first and stops its own Postgres. The capability is for ports 443 and 80.
const unit = `[Unit]
Description=Tingting
Wants=network-online.target
After=network-online.target

[Service]
User=%s
WorkingDirectory=%s
ExecStart=%s serve
AmbientCapabilities=CAP_NET_BIND_SERVICE
KillMode=mixed
Restart=always
RestartSec=5

[Install]
WantedBy=multi-user.target
`

// showUnit also saves the unit beside .env. Installing it takes root, which setup does not ask for.
func (s *setup) showUnit() error {
	folder, folderErr := filepath.Abs(filepath.Dir(s.Dotenv))
	command, commandErr := os.Executable()
	owner, ownerErr := user.Current()
	if err := errors.Join(folderErr, commandErr, ownerErr); err != nil {
		return err
	}
	if strings.ContainsAny(command, ` "\`) {
		command = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(command) + `"`
	}
	literal := strings.NewReplacer("%", "%%").Replace
	text := fmt.Sprintf(unit, owner.Username, literal(folder), literal(command))
	if err := os.WriteFile(filepath.Join(folder, unitFile), []byte(text), 0o644); err != nil {
		return err
	}
	s.tell("\nĐã lưu cài đặt vào .env, và dịch vụ systemd này vào tingting.service:", "\nThe settings are in .env, and this systemd unit is in tingting.service:")
	fmt.Fprint(s.Out, "\n"+text)
	s.tell("\nĐể chạy Tingting, cả bây giờ và mỗi khi máy khởi động:", "\nTo run Tingting, now and whenever the server starts:")
	fmt.Fprintln(s.Out, "\n  sudo cp tingting.service /etc/systemd/system/ && sudo systemctl enable tingting && sudo systemctl restart tingting")
	return nil
}
