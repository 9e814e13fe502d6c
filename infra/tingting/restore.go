package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/tingting/tingting/migrations"
	"github.com/tingting/tingting/shared/alert"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/backup"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/service/gateway"
)

type restoreCmd struct {
	File        string `arg:"" optional:"" help:"A backup's file, a name that backup list gives, or latest."`
	Into        string `placeholder:"URL" help:"Restore into this database, and not the shop's. Then point the shop at it."`
	AlreadyDone bool   `help:"Restore nothing, but say that a disk's snapshot or a copy of your own Postgres's files has been put back, which Tingting cannot notice."`
}

func (c restoreCmd) Run(ctx context.Context) error {
	if c.AlreadyDone != (c.File == "") {
		return errors.New("name one backup: a file, a name that `tingting backup list` gives, or latest")
	}
	if c.AlreadyDone {
		return withAppAsItIs(ctx, c.Into, func(a *app.App) error {
			// The copy may be an earlier release's.
			if _, err := migrations.Apply(ctx, a.DB); err != nil {
				return err
			}
			if err := backup.Declare(ctx, a.DB); err != nil {
				return err
			}
			c.sayWhatFollows(ctx, a)
			return nil
		})
	}
	return withAppAsItIs(ctx, c.Into, func(a *app.App) error {
		file, err := c.open(ctx, a.Backups())
		if err != nil {
			return err
		}
		defer file.Close()
		language := i18n.Language(a.Settings.Language)
		done, err := a.Backups().Restore(ctx, file)
		if fault.Code(err) == "has_shop_data" {
			err = fmt.Errorf("%w\n%s", err, language.Say(
				"Cơ sở dữ liệu này đã có dữ liệu của shop. Hãy đưa một cơ sở dữ liệu trống bằng --into. Với Postgres nhúng, dừng serve rồi chuyển thư mục postgres ra khỏi TINGTING_DATA_DIR",
				"Give an empty one with --into URL. For the embedded Postgres, stop serve and move the folder postgres out of TINGTING_DATA_DIR"))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", language.Say("chưa khôi phục gì", "nothing was restored"), err)
		}
		a = a.Reread(ctx)
		sayRestored(i18n.Language(a.Settings.Language), done)
		c.sayIfNotNewest(ctx, a, done)
		c.sayWhatFollows(ctx, a)
		return nil
	})
}

// sayIfNotNewest names the way back from a slip: once the shop runs, `latest` is a backup of what was just restored.
func (c restoreCmd) sayIfNotNewest(ctx context.Context, a *app.App, done backup.Restored) {
	newest, err := a.Backups().Find(ctx, backup.Latest)
	if err == nil && c.File != backup.Latest && filepath.Base(c.File) != newest.Name && newest.MadeAt.After(done.TakenAt) {
		fmt.Println(i18n.Language(a.Settings.Language).Say(
			"Shop có bản sao lưu MỚI HƠN: %s. Nếu bạn chọn nhầm, hãy khôi phục lại bằng đúng tên đó, đừng dùng latest.",
			"The shop has a NEWER backup: %s. If you meant that one, restore again by its name, and not as latest.", newest.Name))
	}
}

func (c restoreCmd) open(ctx context.Context, backups backup.Shop) (io.ReadCloser, error) {
	if c.File != backup.Latest {
		if file, err := os.Open(c.File); !errors.Is(err, os.ErrNotExist) {
			return file, err
		}
	}
	kept, err := backups.Find(ctx, c.File)
	if errors.Is(err, backup.ErrUnknown) {
		return nil, fmt.Errorf("%s is no file, and the shop's store has no such backup; see `tingting backup list`", c.File)
	}
	if err != nil {
		return nil, err
	}
	return backups.Open(ctx, kept)
}

// sayRestored is in the shop's language, since the owner's manual has them restore.
func sayRestored(language i18n.Language, done backup.Restored) {
	fmt.Println(language.Say("Đã khôi phục bản sao lưu lúc %s. Số đơn: %d. Số giao dịch: %d.", "Restored the backup of %s. Orders: %d. Transactions: %d.",
		shopTime(done.TakenAt), done.Rows["orders"], done.Rows["transactions"]))
	if len(done.Settings) > 0 {
		fmt.Println(language.Say("Đã thêm các cài đặt còn thiếu: %s.", "Settings that the shop lacked: %s.", strings.Join(done.Settings, ", ")))
	}
	if len(done.Foreign) > 0 {
		fmt.Println(language.Say("Không khôi phục các bảng không phải của Tingting: %s.", "Left out, since they are not Tingting's tables: %s.", strings.Join(done.Foreign, ", ")))
	}
	if done.OldKey {
		fmt.Println(language.Say(
			"Link thanh toán và kết nối Zalo của bản này cần TINGTING_OLD_ENCRYPTION_KEY. Hãy giữ khoá đó trong cài đặt đến khi `tingting status` báo không còn cần.",
			"Its pay links and Zalo tokens need TINGTING_OLD_ENCRYPTION_KEY. Keep that in the shop's settings until `tingting status` says that it can go."))
	}
}

func (c restoreCmd) sayWhatFollows(ctx context.Context, a *app.App) {
	language := i18n.Language(a.Settings.Language)
	if c.Into == "" {
		a.WakeDrainer(ctx)
	} else {
		fmt.Println(language.Say("Bây giờ hãy chuyển shop sang cơ sở dữ liệu này:", "Now point the shop at this database:"), "./tingting setup --set DATABASE_URL=…")
	}
	fmt.Println("\n" + language.Say("Khi chạy lại, Tingting đăng xuất mọi người và báo cho nhóm.", "Once it runs, Tingting logs everybody out and tells the team."))
	if !a.Settings.OnlyZalo() {
		fmt.Println(cmp.Or(alert.LaterTransfers(language, gateway.All(a.Settings)...), language.Say(
			"Shop chưa cài cổng báo tiền, nên tiền về sau bản sao lưu không được tìm lại. Hãy điền khoá và API token của cổng ở Thêm › Cài đặt.",
			"No gateway is set up, so the transfers since the backup are not fetched. Add its key and its API token under More › Settings.")))
	}
	fmt.Println(language.Say(
		"Sau đó mở Thêm › Sao lưu: trang đó kể những gì cần làm lại. Tin gửi khách và việc tự huỷ đơn chờ đến khi bạn bấm “Đã xong, chạy tiếp”, hoặc chạy `tingting rules resume`.",
		"Then open More › Backups, which lists what to do again. Messages to customers and cancellations wait until you tap “Done, resume”, or run `tingting rules resume`."))
}
