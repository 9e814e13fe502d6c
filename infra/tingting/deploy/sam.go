package deploy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/tingting/tingting/infra/tingting/awsadmin"
	"github.com/tingting/tingting/shared/cloud"
)

// prepareBuild checks that there is something to deploy, and something to deploy it with.
func prepareBuild() error {
	if _, err := exec.LookPath("sam"); err != nil {
		return errors.New("the AWS SAM CLI (sam) is not installed; see docs/deploy.md")
	}
	programs, _ := filepath.Glob("dist/*/bootstrap") // the pattern is valid
	if _, err := os.Stat("template.yaml"); err != nil || len(programs) == 0 {
		return errors.New("template.yaml or the built functions are not here: run `make deploy` in Tingting's source folder")
	}
	for _, program := range programs {
		// Lambda runs it as another user, whatever the umask was at the build.
		if err := os.Chmod(program, 0o755); err != nil { //nolint:gosec // it is a program, and holds no secret
			return err
		}
	}
	return nil
}

func samDeploy(ctx context.Context, out io.Writer, stack awsadmin.Stack, secret cloud.Secret, email string) error {
	sam := exec.CommandContext(ctx, "sam", "deploy", "--template-file", "template.yaml",
		"--stack-name", stack.Name, "--region", stack.Region(), "--capabilities", "CAPABILITY_IAM", "--resolve-s3",
		"--no-confirm-changeset", "--no-fail-on-empty-changeset",
		"--on-failure", "DELETE", // rolls an update back; a first attempt that failed would block the next
		"--parameter-overrides", "SecretArn="+secret.ARN, "SecretVersion="+secret.Version, "AlertEmail="+email)
	sam.Stdout, sam.Stderr = out, out
	err := sam.Run()
	if ctx.Err() != nil {
		return errors.New("interrupted. CloudFormation may go on with the deployment: when it has ended, run `make deploy` again")
	}
	if err != nil {
		return fmt.Errorf("sam deploy failed, for the reason above: %w. A shop that was running keeps its old code and settings", err)
	}
	return nil
}
