package setup

import (
	"crypto/rand"
	"errors"
	"strings"

	"github.com/tingting/tingting/shared/base/seal"
)

// takeKeyFlags comes before the questions, so that none is asked in vain.
func (s *setup) takeKeyFlags() error {
	switch key, given := s.values[encryptionKey], strings.TrimSpace(s.flags.RecoveryKey); {
	case s.flags.NewKey && s.values[oldKey] != "":
		return errors.New(s.say("Lần đổi khoá trước chưa xong. Chạy lại lệnh không có --new-key; khi `tingting doctor` báo khoá cũ không còn cần, bỏ nó bằng --set OLD_ENCRYPTION_KEY=",
			"The last change of key has not ended. Run this without --new-key; once `tingting doctor` says that the old key is not needed, remove it with --set OLD_ENCRYPTION_KEY="))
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
