package setup

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"strings"
	"time"

	"github.com/tingting/tingting/infra/tingting/awsadmin"
	"github.com/tingting/tingting/infra/tingting/deploy"
	"github.com/tingting/tingting/infra/tingting/dotenv"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/config"
)

// account is the set-up of a shop on AWS.
type account struct {
	*setup
	shop   awsadmin.Shop
	looked bool
	moved  config.Values // the settings that leave .env once the shop runs without them
}

// look finds the shop, or else the place for a new one. CloudShell opens in
// whichever region was used last, so the likely ones are tried after the shell's.
func (a *account) look(ctx context.Context) error {
	if _, err := deploy.FindTemplate(a.language); err != nil {
		return err
	}
	stack, err := awsadmin.SignIn(ctx, a.values)
	if err != nil {
		return err
	}
	a.shop, err = a.lookIn(ctx, stack)
	for _, likely := range []string{awsadmin.Singapore, awsadmin.Sydney} {
		if a.shop.Exists() || a.values[region] != "" || likely == stack.Region() {
			continue
		}
		if found, _ := a.lookIn(ctx, stack.In(likely)); found.Exists() { // the account may be barred from it
			a.shop, err = found, nil
		}
	}
	if a.looked = err == nil; a.language == "" {
		a.language = i18n.Language(a.shop.Secret.Values[language])
	}
	if a.language == "" && a.shop.Bucket != "" {
		a.language = savedLanguage(ctx, a.shop.Store(), a.shop.Secret.Values)
	}
	return deploy.Explain(stack, a.language, err)
}

func (a *account) lookIn(ctx context.Context, stack awsadmin.Stack) (awsadmin.Shop, error) {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	shop, err := stack.Shop(ctx, a.values[secretID])
	if err != nil || shop.Exists() || a.values[stackName]+a.values[secretID] != "" {
		return shop, err
	}
	switch names, err := stack.Names(ctx); {
	case err != nil || len(names) == 0:
		return shop, err
	case len(names) > 1:
		return shop, errors.New(a.say("Tài khoản này có nhiều shop: %s. Hãy chọn một bằng --stack TÊN.",
			"This account has several shops: %s. Choose one with --stack NAME.", strings.Join(names, ", ")))
	default:
		stack.Name = names[0]
		return stack.Shop(ctx, "")
	}
}

func (a *account) run(ctx context.Context) (err error) {
	if !a.looked {
		if err := a.look(ctx); err != nil {
			return err
		}
	}
	d := deploy.Deployment{Stack: a.shop.Stack, Memory: a.flags.Memory, Language: a.language, Out: a.Out}
	if err := a.takeUpShop(ctx, &d); err != nil {
		return deploy.Explain(d.Stack, a.language, err)
	}
	if err := a.takeFlags(a.values[encryptionKey]); err != nil {
		return err
	}
	if err := a.chooseDatabase(ctx, databaseNeed{forLambda: true, inUse: a.shop.Running}); err != nil {
		return err
	}
	if far := deploy.FarDatabase(d.Stack, a.values[databaseURL], a.language); far != "" && !a.shop.Exists() {
		a.warn(far + a.say("\nĐể đổi, nhấn Ctrl-C, rồi tạo cơ sở dữ liệu ở vùng của Tingting, hoặc chạy lại với --region và vùng của cơ sở dữ liệu.",
			"\nTo change that, press Ctrl-C. Then make a database in Tingting's region, or run again with --region and the database's."))
	} else {
		a.warn(far)
	}
	if err := a.chooseEmail(ctx); err != nil {
		return err
	}
	a.makeKeys()
	if _, err := config.From(a.values); err != nil {
		return err
	}
	if a.shop.Bucket != "" {
		if a.moved, err = a.offerMove(ctx, a.shop.Store(), a.shop.Secret.Values); err != nil {
			return err
		}
	}
	if err := a.keepDotenvTrue(); err != nil {
		return err
	}
	a.tell("\nĐang cài lên AWS, mất khoảng năm phút. Các dòng tiếng Anh dưới đây là tiến trình của AWS. Nếu bị ngắt, chỉ cần chạy lại lệnh.",
		"\nDeploying, which takes about five minutes. If it is interrupted, just run the command again.")
	d.Settings = maps.Clone(a.values)
	maps.DeleteFunc(d.Settings, func(_, value string) bool { return value == "" })
	d.Then = func(stack awsadmin.Stack, shop *app.App) error { return a.finish(ctx, stack, shop) }
	return d.Run(ctx)
}

// takeUpShop puts the settings that AWS has under those given here.
func (a *account) takeUpShop(ctx context.Context, d *deploy.Deployment) (err error) {
	if !a.shop.Exists() {
		delete(a.values, secretID) // of a shop that has been removed
		a.tell("\nTingting sẽ chạy ở vùng %s của AWS.", "\nTingting will run in AWS's region %s.", a.shop.Region())
		return nil
	}
	// A run that was stopped may still be changing the settings in force.
	if err := d.MakeWay(ctx); err != nil {
		return err
	}
	d.SecretID = a.shop.Secret.ARN
	if a.shop, err = d.Stack.Shop(ctx, d.SecretID); err != nil {
		return err
	}
	if a.shop.Running {
		a.tell("Đã thấy shop %s ở vùng %s. Tingting sẽ cập nhật nó, và giữ nguyên dữ liệu.", "Found the shop %s in %s. It will be upgraded, and keeps its data.", a.shop.Name, a.shop.Region())
	} else {
		a.tell("Đã thấy shop %s ở vùng %s đang cài dở. Tingting sẽ cài tiếp.", "Found the unfinished shop %s in %s. Carrying on with it.", a.shop.Name, a.shop.Region())
	}
	a.values = deploy.Overlay(a.shop.Secret.Values, a.values)
	return nil
}

// keepDotenvTrue carries this run's changes into a .env that would otherwise undo them at the next.
func (a *account) keepDotenvTrue() error {
	changes := maps.Clone(a.changes)
	if a.file[encryptionKey] == "" {
		maps.DeleteFunc(changes, func(name, _ string) bool { return a.file[name] == "" })
	}
	return dotenv.Set(a.Dotenv, changes)
}

func (a *account) finish(ctx context.Context, stack awsadmin.Stack, shop *app.App) error {
	// No key goes into it: CloudShell's files are forgotten, and need not be guarded.
	err := dotenv.Set(a.Dotenv, deploy.Overlay(a.moved, deploy.Pointer(stack, stack.SecretID)))
	if !a.shop.Running {
		err = errors.Join(err, a.saveLanguage(ctx, stack.Store()))
	}
	if err != nil { // the shop runs, so its password is shown all the same
		a.warn(err.Error())
	}
	a.warn(deploy.FreePlan(ctx, stack, a.language))
	email := shop.Settings.AlertEmail
	if state, err := stack.Subscription(ctx, email); err != nil || state != awsadmin.Confirmed {
		a.tell("\nAWS vừa gửi thư tới %s. Hãy mở thư (có thể nằm trong Spam) và bấm Confirm subscription trong hai ngày, để nhận được cảnh báo.",
			"\nAWS has written to %s. Open that e-mail, which may be in spam, and tap Confirm subscription within two days, or no alarm reaches you.", email)
	}
	a.showConsole(a.say("Xong! Shop đã chạy. Mở trang quản lý trên điện thoại, và làm tiếp theo danh sách ở đó.",
		"Done: the shop is running. Open the console on your phone, and follow its checklist."), cmp.Or(shop.Settings.PublicURL, stack.Address))
	return nil
}
