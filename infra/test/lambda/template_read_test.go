package lambda_test

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/cloud"
)

const stackName, region, accountID = "shop", "ap-southeast-1", "123456789012"

const bucketName = stackName + "-bucket-" + accountID

func arn(service, resource string) string {
	return "arn:aws:" + service + ":" + region + ":" + accountID + ":" + resource
}

// template is template.yaml as CloudFormation would deploy it. Only the
// properties that these tests need are read.
type template struct {
	Parameters map[string]yaml.Node `yaml:"Parameters"`
	Globals    struct {
		Function properties `yaml:"Function"`
	} `yaml:"Globals"`
	Resources map[string]resource `yaml:"Resources"`
	Outputs   map[string]struct {
		Value string `yaml:"Value"`
	} `yaml:"Outputs"`
}

type resource struct {
	Type       string     `yaml:"Type"`
	DependsOn  yaml.Node  `yaml:"DependsOn"`
	Properties properties `yaml:"Properties"`
	Metadata   struct {
		SkipBuild bool `yaml:"SkipBuild"`
	} `yaml:"Metadata"`
}

type properties struct {
	Name          string   `yaml:"Name"`
	FunctionName  string   `yaml:"FunctionName"`
	CodeURI       string   `yaml:"CodeUri"`
	Handler       string   `yaml:"Handler"`
	Architectures []string `yaml:"Architectures"`
	Timeout       int      `yaml:"Timeout"`
	Role          string   `yaml:"Role"`
	Environment   struct {
		Variables map[string]string `yaml:"Variables"`
	} `yaml:"Environment"`
	EventInvokeConfig struct {
		Retries *int `yaml:"MaximumRetryAttempts"`
	} `yaml:"EventInvokeConfig"`
	Events map[string]resource `yaml:"Events"`

	ScheduleExpression string `yaml:"ScheduleExpression"`
	Input              string `yaml:"Input"`

	RouteKey       string               `yaml:"RouteKey"`
	Target         string               `yaml:"Target"`
	IntegrationURI string               `yaml:"IntegrationUri"`
	RouteSettings  map[string]yaml.Node `yaml:"RouteSettings"`

	ServiceToken string `yaml:"ServiceToken"`
	Code         string `yaml:"Code"`
	Settings     string `yaml:"Settings"`

	ManagedPolicies []string     `yaml:"ManagedPolicyArns"`
	Policies        []properties `yaml:"Policies"`
	PolicyDocument  struct {
		Statement []struct {
			Actions  []string `yaml:"Action"`
			Resource string   `yaml:"Resource"`
		} `yaml:"Statement"`
	} `yaml:"PolicyDocument"`
}

// readTemplate resolves !Ref, !GetAtt and !Sub. A name that AWS would make up stays the logical id.
func readTemplate(t *testing.T, secret cloud.Secret, endpoint string) (deployed template) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(rig.Root(t), "template.yaml"))
	must(t, err)
	values := map[string]string{
		"AWS::Partition": "aws", "AWS::Region": region, "AWS::AccountId": accountID, "AWS::StackName": stackName,
		"SecretArn": secret.ARN, "SecretVersion": secret.Version, "Migrate.Version": "1", "Gateway.ApiEndpoint": endpoint,
	}
	for range 2 { // the first reading finds the names that the second refers to
		var document yaml.Node
		must(t, yaml.Unmarshal(text, &document))
		resolve(&document, values)
		must(t, document.Decode(&deployed))
		for id, r := range deployed.Resources {
			switch r.Type {
			case "AWS::Serverless::Function":
				values[id], values[id+".Arn"] = r.Properties.FunctionName, arn("lambda", "function:"+r.Properties.FunctionName)
			case "AWS::IAM::Role":
				values[id+".Arn"] = rolePrefix + id
			case "AWS::S3::Bucket":
				values[id], values[id+".Arn"] = bucketName, "arn:aws:s3:::"+bucketName
			case "AWS::SNS::Topic":
				values[id] = arn("sns", id)
			case "AWS::Scheduler::ScheduleGroup":
				values[id] = r.Properties.Name
			}
		}
	}
	return deployed
}

const rolePrefix = "arn:aws:iam::" + accountID + ":role/"

func resolve(node *yaml.Node, values map[string]string) {
	lookUp := func(name string) string {
		if value, ok := values[name]; ok {
			return value
		}
		return name
	}
	switch node.Tag {
	case "!Ref", "!GetAtt":
		node.Tag, node.Value = "!!str", lookUp(node.Value)
	case "!Sub":
		node.Tag, node.Value = "!!str", os.Expand(node.Value, lookUp)
	}
	for _, child := range node.Content {
		resolve(child, values)
	}
}

// functions returns each function by its name in the code, with the globals applied.
func (t template) functions() map[string]properties {
	all := map[string]properties{}
	for _, r := range t.Resources {
		if f := r.Properties; r.Type == "AWS::Serverless::Function" {
			variables := maps.Clone(t.Globals.Function.Environment.Variables)
			maps.Copy(variables, f.Environment.Variables)
			f.Environment.Variables, f.Handler = variables, t.Globals.Function.Handler
			all[shortName(f.FunctionName)] = f
		}
	}
	return all
}

// shortName turns a function's name or ARN into its name in the code.
func shortName(function string) string {
	return strings.TrimPrefix(strings.TrimPrefix(function, arn("lambda", "function:")), stackName+"-")
}

// route returns the function that the HTTP API gives a request to, or "".
func (t template) route(method, path string) (function string) {
	for _, r := range t.Resources {
		key := r.Properties.RouteKey
		pattern := strings.Replace(regexp.MustCompile(`\{\w+\+\}`).ReplaceAllString(key, ".+"), "ANY", `\w+`, 1)
		target := t.Resources[strings.TrimPrefix(r.Properties.Target, "integrations/")].Properties.IntegrationURI
		if key == "$default" {
			function = shortName(target)
		} else if key != "" && regexp.MustCompile("^"+pattern+"$").MatchString(method+" "+path) {
			return shortName(target)
		}
	}
	return function
}

// grant is one action that a role may take on the resources that match a pattern.
type grant struct{ role, action, pattern string }

func (t template) grants(roleARN string) (all []grant) {
	id := strings.TrimPrefix(roleARN, rolePrefix)
	role := t.Resources[id].Properties
	policies := slices.Clone(role.Policies)
	for _, managed := range role.ManagedPolicies {
		policies = append(policies, t.Resources[managed].Properties)
	}
	for _, policy := range policies {
		for _, statement := range policy.PolicyDocument.Statement {
			for _, action := range statement.Actions {
				all = append(all, grant{id, action, statement.Resource})
			}
		}
	}
	return all
}

func (g grant) allows(action, resource string) bool {
	return g.action == action && regexp.MustCompile("^"+strings.ReplaceAll(regexp.QuoteMeta(g.pattern), `\*`, ".*")+"$").MatchString(resource)
}
