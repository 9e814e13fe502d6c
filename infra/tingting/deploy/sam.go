package deploy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tingting/tingting/shared/cloud"
)

// Lambda names an account's cap on memory only in its refusal.
var memoryCap = regexp.MustCompile(`(?is)MemorySize.{0,300}?less than or equal to (\d+)`)

// create runs SAM, and once more with less memory if the account asks for that.
func (d Deployment) create(ctx context.Context, template string, secret cloud.Secret, email string) error {
	parameters := []string{"SecretArn=" + secret.ARN, "SecretVersion=" + secret.Version, "AlertEmail=" + email}
	err := d.sam(ctx, template, parameters, d.Memory)
	failure, ok := errors.AsType[*samFailure](err)
	if !ok {
		return err
	}
	found := memoryCap.FindStringSubmatch(failure.cause + "\n" + failure.printed)
	if found == nil {
		return err
	}
	allowed, _ := strconv.Atoi(found[1]) // it is digits
	d.tell("\nTài khoản AWS này chỉ cho dùng %d MB bộ nhớ. Không sao: Tingting thử lại với mức đó.",
		"\nThis AWS account allows a function only %d MB. Trying again with that; --memory changes it later.", allowed)
	if err := d.MakeWay(ctx); err != nil {
		return err
	}
	return d.sam(ctx, template, parameters, allowed)
}

// samFailure is a deployment that SAM or CloudFormation refused.
type samFailure struct{ text, cause, printed string }

func (f *samFailure) Error() string { return f.text }

// sam leaves the memory as it is deployed, or at the template's default, unless one is given.
func (d Deployment) sam(ctx context.Context, template string, parameters []string, memory int) error {
	if memory > 0 {
		parameters = append(slices.Clip(parameters), fmt.Sprint("ApiMemory=", memory))
	}
	var lastEvent string
	if earlier, _ := d.Stack.Events(ctx, ""); len(earlier) > 0 { // a new stack has none
		lastEvent = earlier[0].ID
	}
	sam := exec.CommandContext(ctx, "sam", append([]string{
		"deploy", "--template-file", template, "--stack-name", d.Stack.Name, "--region", d.Stack.Region(),
		"--capabilities", "CAPABILITY_IAM", "--resolve-s3", "--no-confirm-changeset", "--no-fail-on-empty-changeset", "--parameter-overrides",
	}, parameters...)...)
	sam.Env = append(os.Environ(), "PYTHONUNBUFFERED=1", "SAM_CLI_TELEMETRY=0") // each line shows as it comes
	var printed strings.Builder
	sam.Stdout = io.MultiWriter(d.Out, &printed)
	sam.Stderr = sam.Stdout
	err := sam.Run()
	switch {
	case ctx.Err() != nil:
		return errors.New(d.say("Đã dừng. AWS có thể vẫn đang làm nốt; chạy lại đúng lệnh này để tiếp tục.",
			"interrupted. CloudFormation may go on with the deployment: run the same command again to finish it"))
	case err != nil:
		return d.explainFailure(ctx, lastEvent, printed.String())
	}
	return nil
}

// explainFailure finds the first cause, which SAM's tables bury under all that it set off.
func (d Deployment) explainFailure(ctx context.Context, lastEvent, printed string) error {
	failure := &samFailure{printed: printed}
	events, _ := d.Stack.Events(ctx, lastEvent) // SAM may have failed before there was a stack
	for _, e := range events {
		if e.Failed && !strings.Contains(strings.ToLower(e.Reason), "cancelled") {
			failure.cause = e.Resource + ": " + e.Reason
		}
	}
	lines := []string{d.say("AWS không cài được Tingting, vì lý do ở trên.", "sam deploy failed, for the reason above.")}
	if failure.cause != "" {
		lines = []string{d.say("AWS không cài được Tingting. Lý do: %s", "sam deploy failed at %s", failure.cause)}
		if group := d.Stack.Made(ctx, "Logs"); group != "" {
			lines = append(lines, d.say("Nhật ký: ", "The functions' log: ")+"aws logs tail "+group+" --since 1h --region "+d.Stack.Region())
		}
	}
	if advice := d.Stack.Denial(errors.New(failure.cause+printed), d.Language); advice != "" {
		lines = append(lines, advice)
	}
	failure.text = strings.Join(append(lines, d.say("Shop đang chạy (nếu có) không bị thay đổi. Khắc phục xong, hãy chạy lại đúng lệnh này.",
		"A shop that was running keeps its old code and settings. Mend the cause, and run the same command again.")), "\n")
	return failure
}
