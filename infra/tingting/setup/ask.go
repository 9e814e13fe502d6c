package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/config"
)

func (s *setup) say(vietnamese, english string, args ...any) string {
	return s.language.Say(vietnamese, english, args...)
}

func (s *setup) tell(vietnamese, english string, args ...any) {
	fmt.Fprintln(s.Out, s.say(vietnamese, english, args...))
}

// warn prints a paragraph, if there is one.
func (s *setup) warn(text string) {
	if text != "" {
		fmt.Fprintln(s.Out, "\n"+text)
	}
}

// question is one thing that setup must know.
type question struct {
	text  string
	flag  string
	given string // by that flag, so that nothing is asked
	// take checks an answer, and keeps it if it is good. An empty one is Enter alone.
	take func(answer string) error
}

// ask repeats a question until it has a good answer. With nobody to answer, it takes the default or names the flag.
func (s *setup) ask(ctx context.Context, q question) error {
	if q.given != "" {
		return q.take(strings.TrimSpace(q.given))
	}
	fmt.Fprintln(s.Out, "\n"+q.text)
	for {
		fmt.Fprint(s.Out, "> ")
		answer, ended := s.readLine(ctx)
		var err error
		if ctx.Err() == nil {
			err = q.take(answer)
		}
		switch {
		case ctx.Err() != nil:
			return errors.New(s.say("Đã dừng. Chạy lại lệnh khi bạn sẵn sàng.", "Stopped. Run the command again when you are ready."))
		case err == nil:
			return nil
		case ended:
			return fmt.Errorf("%w\n%s", err, s.say("Không có câu trả lời. Có thể đưa nó vào lệnh bằng %s.", "There was no answer. The flag %s can give it.", q.flag))
		}
		fmt.Fprintln(s.Out, err)
	}
}

// readLine returns at Ctrl-C too, which does not interrupt a read.
func (s *setup) readLine(ctx context.Context) (line string, ended bool) {
	type reading struct {
		line string
		err  error
	}
	read := make(chan reading, 1)
	go func() {
		line, err := s.lines.ReadString('\n')
		read <- reading{line, err}
	}()
	select {
	case r := <-read:
		return strings.TrimSpace(r.line), r.err != nil
	case <-ctx.Done():
		return "", true
	}
}

func (s *setup) chooseLanguage(ctx context.Context, shopRuns bool) error {
	given := cmp.Or(s.flags.Language, string(s.language))
	if shopRuns {
		given = cmp.Or(given, string(i18n.Vietnamese))
	}
	return s.ask(ctx, question{
		text: "Ngôn ngữ / Language\n  1  Tiếng Việt (Enter)\n  2  English", flag: "--language", given: given,
		take: func(answer string) error {
			switch strings.ToLower(answer) {
			case "", "1", "vi", "vn", "tiếng việt", "tieng viet", "vietnamese":
				s.language = i18n.Vietnamese
			case "2", "en", "english":
				s.language = i18n.English
			default:
				return errors.New("1 (vi): Tiếng Việt. 2 (en): English")
			}
			return nil
		},
	})
}

func (s *setup) chooseWhere(ctx context.Context, given string) (where string, err error) {
	err = s.ask(ctx, question{
		text: s.say("Chạy Tingting ở đâu?\n  Bấm Enter để chạy trên AWS.\n  Để chạy trên chính máy chủ này, gõ tên miền của nó, ví dụ pay.example.com\n  Nếu máy chủ này đã có proxy riêng, gõ server",
			"Where should Tingting run?\n  Press Enter for AWS.\n  For this server, type its domain, such as pay.example.com\n  For this server behind a proxy of your own, type server"),
		flag: "--where", given: given,
		take: func(answer string) (err error) {
			switch where = strings.ToLower(answer); where {
			case "", "1":
				if where = onAWS; s.values[encryptionKey] != "" && s.hasEmbedded() {
					return errors.New(s.say("Thư mục này đã có dữ liệu của một shop. Để chạy tiếp ở đây, gõ tên miền hoặc server. Để dùng AWS, gõ aws.",
						"This folder has a shop's data already. To go on here, type its domain, or server. For AWS, type aws."))
				}
			case onAWS, onServer:
			default:
				where, err = s.checkDomain(ctx, where)
			}
			return err
		},
	})
	return where, err
}

func (s *setup) chooseEmail(ctx context.Context) error {
	return s.ask(ctx, question{
		text: s.say("Gửi cảnh báo tới e-mail nào?", "Which e-mail address should alerts go to?"),
		flag: "--email", given: cmp.Or(s.flags.Email, s.values[alertEmail]),
		take: func(answer string) error {
			answer = strings.TrimPrefix(strings.Trim(answer, `<>"'`), "mailto:")
			if _, err := config.From(config.Values{alertEmail: answer}); err != nil || answer == "" {
				return errors.New(s.say("Hãy nhập một địa chỉ e-mail, ví dụ chushop@gmail.com", "Give one e-mail address, such as owner@example.com"))
			}
			s.set(alertEmail, answer)
			return nil
		},
	})
}
