package setup

import (
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/skip2/go-qrcode"
	"golang.org/x/term"
)

// showConsole is the last thing printed, so that it stays on the screen.
func (s *setup) showConsole(heading, address string) {
	address += "/console"
	s.warn(heading)
	if screen, ok := s.Out.(*os.File); ok && term.IsTerminal(int(screen.Fd())) && strings.HasPrefix(address, "https:") {
		if code, err := qrcode.New(address, qrcode.Low); err == nil {
			fmt.Fprint(s.Out, "\n"+code.ToSmallString(false))
		}
	}
	table := tabwriter.NewWriter(s.Out, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, s.say("\n  Trang quản lý\t%s\n  Mật khẩu\t%s\n  Khoá khôi phục\t%s\n", "\n  Console\t%s\n  Password\t%s\n  Recovery key\t%s\n",
		address, s.values[password], s.values[encryptionKey]))
	table.Flush()
	s.tell("\nHãy cất mật khẩu và khoá khôi phục ở một nơi an toàn khác, ví dụ trình quản lý mật khẩu trên điện thoại.\nChỉ khoá đó mở được bản sao lưu khi mất tài khoản AWS hoặc máy chủ.",
		"\nKeep the password and the recovery key somewhere else, such as your phone's password manager.\nOnly that key opens your backups if the AWS account or the server is lost.")
}
