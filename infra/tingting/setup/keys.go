package setup

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"

	"github.com/tingting/tingting/infra/tingting/deploy"
	"github.com/tingting/tingting/infra/tingting/embeddedpg"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/app/oldkey"
	"github.com/tingting/tingting/shared/base/blob"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/config"
)

// takeFlags comes before the questions, so that none is asked in vain. It lets
// go of no key that is in force: a new one must have it as its twin.
func (s *setup) takeFlags(keyInForce string) error {
	if err := errors.Join(s.takeSetFlags(), s.takeKeyFlags()); err != nil {
		return err
	}
	if keyInForce != "" && (s.values[encryptionKey] == "" || !s.keeps(keyInForce)) {
		return errors.New(s.say("Làm vậy sẽ mất khoá khôi phục đang mở các cài đặt và token Zalo của shop, nên không có gì bị thay đổi. "+
			"Để đổi khoá, dùng --new-key; hoặc, cùng với khoá của bạn, thêm --set OLD_ENCRYPTION_KEY=KHOÁ-HIỆN-TẠI",
			"That would lose the recovery key that opens the shop's settings and Zalo tokens, so nothing was changed. "+
				"To change it, use --new-key; or, with a key of your own, add --set OLD_ENCRYPTION_KEY=THE-PRESENT-KEY"))
	}
	return nil
}

func (s *setup) keeps(key string) bool {
	return key == s.values[encryptionKey] || key == s.values[oldKey]
}

// checkOldKeyUnneeded is for a server. It does not reseal: until serve has restarted, that knows only the old key, and seals with it.
func (s *setup) checkOldKeyUnneeded(ctx context.Context, inForce config.Values, folder blob.Folder, inUse bool) error {
	file, err := deploy.SavedIn(folder, inForce)
	if err != nil {
		return nil //nolint:nilerr // what is no key opens nothing
	}
	var use oldkey.Use
	if use.Settings, err = file.NeedsOldKey(ctx); err == nil && !use.Settings && inUse {
		use, err = oldKeyUse(ctx, inForce, folder)
	}
	if err != nil {
		return fmt.Errorf("see whether %s is still needed: %w", oldKey, err)
	}
	if use.Settings || use.Pairs > 0 {
		return errors.New(s.say("Dữ liệu của shop vẫn cần khoá cũ, nên không có gì bị thay đổi. Hãy khởi động lại Tingting (sudo systemctl restart tingting), "+
			"rồi chạy lại lệnh này. `tingting status` cho biết những gì còn cần khoá cũ.",
			"The shop's data still needs the old key, so nothing was changed. Restart Tingting (sudo systemctl restart tingting), "+
				"and then run this again. `tingting status` says what still needs it."))
	}
	if use.Backup {
		return errors.New(s.say("Bản sao lưu gần nhất vẫn cần khoá cũ, nên không có gì bị thay đổi. Hãy khởi động lại Tingting nếu chưa làm từ lúc đổi khoá, chạy `tingting backup`, rồi chạy lại lệnh này.",
			"The last backup still needs the old key, so nothing was changed. Restart Tingting if you have not since the change, run `tingting backup`, and then run this again."))
	}
	return nil
}

func oldKeyUse(ctx context.Context, inForce config.Values, folder blob.Folder) (use oldkey.Use, err error) {
	settings, err := config.From(inForce)
	if err != nil {
		return use, err
	}
	if settings.DatabaseURL == "" {
		server, openErr := embeddedpg.Open(ctx, filepath.Join(folder.Dir, "postgres"), embeddedpg.Options{})
		if openErr != nil {
			return use, openErr
		}
		defer func() { err = errors.Join(err, server.Close()) }()
		settings.DatabaseURL = server.URL
	}
	shop, err := app.New(settings, slog.New(slog.DiscardHandler), app.Host{Store: folder})
	if err != nil {
		return use, err
	}
	defer shop.Close()
	return shop.OldKeyUse(ctx)
}

func (s *setup) takeKeyFlags() error {
	switch key, given := s.values[encryptionKey], strings.TrimSpace(s.flags.RecoveryKey); {
	case s.flags.NewKey && s.values[oldKey] != "":
		return errors.New(s.say("Lần đổi khoá trước chưa xong. Chạy lại lệnh không có --new-key; khi `tingting status` báo khoá cũ không còn cần, bỏ nó bằng --set OLD_ENCRYPTION_KEY=",
			"The last change of key has not ended. Run this without --new-key; once `tingting status` says that the old key is not needed, remove it with --set OLD_ENCRYPTION_KEY="))
	case s.flags.NewKey && key != "":
		s.set(oldKey, key)
		s.set(encryptionKey, seal.NewKey().Base64())
	case given == "" || given == key:
	case key != "":
		return errors.New(s.say("Ở đây đã có một shop với khoá khôi phục khác, nên không có gì bị thay đổi.",
			"There is a shop here already, with another recovery key, so nothing was changed."))
	default:
		if _, err := seal.ParseKey(given); err != nil {
			return errors.New(s.say("Khoá khôi phục có 44 ký tự và kết thúc bằng dấu =. Hãy chép lại cho đủ.", "A recovery key has 44 characters and ends with =. Copy all of it."))
		}
		s.set(encryptionKey, given)
	}
	return nil
}

// makeKeys makes only what the console cannot. It makes the API's keys when they are wanted.
func (s *setup) makeKeys() {
	if s.values[encryptionKey] == "" {
		s.set(encryptionKey, seal.NewKey().Base64())
	}
	if s.values[password] == "" || s.flags.NewPassword {
		s.set(password, newPassword())
	}
}

// newPassword has 80 random bits, in groups that can be typed on a phone.
func newPassword() string {
	text := strings.ToLower(rand.Text())
	return strings.Join([]string{text[:4], text[4:8], text[8:12], text[12:16]}, "-")
}
