package setup

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tingting/tingting/infra/tingting/deploy"
	"github.com/tingting/tingting/shared/base/blob"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/config/saved"
)

// readSaved is empty if nothing is saved or it cannot be read.
func readSaved(ctx context.Context, store blob.Store, keys config.Values) (contents saved.Contents) {
	if file, err := deploy.SavedIn(store, keys); err == nil {
		contents, _ = file.Read(ctx)
	}
	return contents
}

func savedLanguage(ctx context.Context, store blob.Store, keys config.Values) i18n.Language {
	return i18n.Language(readSaved(ctx, store, keys).Values[language])
}

// saveLanguage gives a new shop the language of its set-up, where the console can change it.
func (s *setup) saveLanguage(ctx context.Context, store blob.Store) error {
	file, err := deploy.SavedIn(store, s.values)
	if err != nil || s.values[language] != "" {
		return err
	}
	_, _, err = file.Update(ctx, saved.BySetup, func(values config.Values) (config.Values, error) {
		return deploy.Overlay(config.Values{language: string(s.language)}, values), nil
	})
	return err
}

// offerMove copies what the console could hold into the saved settings, and returns
// the changes that unlock it there. Until those are in force, nothing is different.
func (s *setup) offerMove(ctx context.Context, store blob.Store, keysInForce config.Values) (removals config.Values, err error) {
	savable, _ := config.Split(s.values)
	if len(savable) == 0 {
		return nil, nil
	}
	var names []string
	for _, name := range slices.Sorted(maps.Keys(savable)) {
		names = append(names, config.ShortName(name))
	}
	var wanted bool
	err = s.ask(ctx, question{
		text: s.say("Các cài đặt này đang bị khoá trong trang quản lý: %s.\nChuyển chúng vào đó, để sửa được trên điện thoại? Khoá đã chuyển sẽ không xem lại được. (c: có, Enter: không)",
			"These settings are locked in the console: %s.\nMove them there, so that a phone can change them? A key that has moved is never shown again. (y: yes, Enter: no)",
			strings.Join(names, ", ")),
		flag: "--move-settings", given: s.flags.MoveSettings,
		take: func(answer string) error {
			answer = strings.ToLower(answer)
			wanted = slices.Contains([]string{"y", "yes", "c", "có", "co"}, answer)
			if !wanted && !slices.Contains([]string{"", "n", "no", "k", "không", "khong"}, answer) {
				return errors.New(s.say("Hãy trả lời có hoặc không.", "Answer yes or no."))
			}
			return nil
		},
	})
	if err != nil || !wanted {
		return nil, err
	}
	file, err := deploy.SavedIn(store, keysInForce)
	if err == nil {
		_, err = file.Adopt(ctx, s.values)
	}
	removals = config.Values{}
	for name := range savable {
		removals[name], removals[name+"_FILE"] = "", ""
	}
	maps.Copy(s.values, removals)
	return removals, err
}
