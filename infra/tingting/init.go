package main

import (
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"text/template"

	"github.com/tingting/tingting/shared/base/seal"
)

//go:embed env.tmpl
var envTemplate string

type initCmd struct{}

func (initCmd) Run() error {
	file, err := os.OpenFile(dotenvPath, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, os.ErrExist) {
		return errors.New(".env exists already and was left as it is: a new encryption key could not open the stored Zalo tokens")
	}
	if err != nil {
		return err
	}
	dotenv := template.Must(template.New("").Funcs(template.FuncMap{"key": rand.Text}).Parse(envTemplate))
	if err := errors.Join(dotenv.Execute(file, seal.NewKey().Base64()), file.Close()); err != nil {
		return err
	}
	fmt.Println("Wrote .env with fresh keys. Keep a copy somewhere safe.\nRun `tingting serve`, or fill it in and run `tingting deploy`. The console sets up the rest.")
	return nil
}
