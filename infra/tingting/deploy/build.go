package deploy

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/tingting/tingting/shared/base/i18n"
)

// FindTemplate returns the path of the template that has built functions beside
// it, and checks that there is something to deploy them with. A release's own
// come first, wherever its command is run.
func FindTemplate(language i18n.Language) (string, error) {
	if _, err := exec.LookPath("sam"); err != nil {
		return "", errors.New(language.Say("Máy này chưa có AWS SAM CLI (sam). Hãy chạy lệnh trong AWS CloudShell, nơi đã có sẵn.",
			"the AWS SAM CLI (sam) is not installed. AWS CloudShell has it; see docs/integrator/deploy.md"))
	}
	command, _ := os.Executable() // without it, only this folder is tried
	for _, folder := range []string{filepath.Dir(command), "."} {
		template := filepath.Join(folder, "template.yaml")
		programs, _ := filepath.Glob(filepath.Join(folder, "dist", "*", "bootstrap")) // a folder with a stray bracket has none
		if _, err := os.Stat(template); err != nil || len(programs) == 0 {
			continue
		}
		for _, program := range programs {
			// Lambda runs it as another user, whatever the umask was when it was built or unpacked.
			if info, err := os.Stat(program); err == nil && info.Mode().Perm() == 0o755 {
				continue
			}
			if err := os.Chmod(program, 0o755); err != nil { //nolint:gosec // it is a program, and holds no secret
				return "", err
			}
		}
		return template, nil
	}
	return "", errors.New(language.Say("Thiếu template.yaml hoặc thư mục dist. Hãy giải nén lại toàn bộ tệp tingting_….tar.gz.",
		"template.yaml or the built functions are not here: unpack the whole release archive, or run `make build` in the source folder"))
}
