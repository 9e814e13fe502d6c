package rule

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tingting/tingting/shared/base/plain"
)

// YAML reads a leading ! as a tag, and drops a lone one without a trace, which would turn a condition around.
var (
	droppedNot = regexp.MustCompile(`(?m)(^[ -]*|[{,] *)if:\s+!\s`)
	errBareNot = errors.New("put quotes around a value that starts with ! or write not")
)

// ParseYAML reads and checks a list of rules, or a single rule. A fault names the rule and its line.
func (l Language) ParseYAML(file []byte) ([]Rule, error) {
	if len(file) > MaxFile {
		return nil, Invalid("", "the file is larger than the limit of 1 MiB")
	}
	if at := droppedNot.FindIndex(file); at != nil {
		return nil, Invalid("", "line %d: %s", 1+bytes.Count(file[:at[0]], []byte("\n")), errBareNot)
	}
	nodes, err := ruleNodes(file)
	if err != nil {
		return nil, Invalid("", "not valid YAML: %s%s", plain.Quote(strings.TrimPrefix(err.Error(), "yaml: "), 300), likelyCause(file))
	}
	if len(nodes) > MaxRules {
		return nil, Invalid("", "the file has %d rules; the limit is %d", len(nodes), MaxRules)
	}
	rules := make([]Rule, len(nodes))
	lines := map[string]int{}
	for i, node := range nodes {
		room := maxSize
		value, err := readYAML(node, 0, &room)
		if err != nil {
			return nil, Invalid("", "%s", err)
		}
		if rules[i], err = l.parse(value, ""); err != nil {
			return nil, Invalid(fmt.Sprintf("rule %.64q (line %d)", value.Get("name").text, node.Line), "%s", err)
		}
		if first, twice := lines[rules[i].Name]; twice {
			return nil, Invalid("", "two rules have the name %q, on lines %d and %d", rules[i].Name, first, node.Line)
		}
		lines[rules[i].Name] = node.Line
	}
	return rules, nil
}

// likelyCause names what copying from a page or a chat leaves in a file, and YAML's own message does not.
func likelyCause(file []byte) string {
	switch text := "\n" + string(file); {
	case strings.Contains(text, "\n```"):
		return "; remove the lines that start with ```"
	case strings.Contains(text, "\u00a0"):
		return "; the file has no-break spaces, so type its spaces again"
	case strings.Contains(text, "\n\t"), strings.Contains(text, " \t"):
		return "; indent with spaces, not tabs"
	case strings.ContainsAny(text, "“”"):
		return `; use straight quotes (") around values`
	}
	return ""
}

func ruleNodes(file []byte) (nodes []*yaml.Node, err error) {
	for decoder := yaml.NewDecoder(bytes.NewReader(file)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return nodes, nil
		}
		if err != nil {
			return nil, err
		}
		for _, top := range document.Content {
			if top.Kind == yaml.SequenceNode {
				nodes = append(nodes, top.Content...)
			} else if top.ShortTag() != "!!null" {
				nodes = append(nodes, top)
			}
		}
	}
}

// readYAML takes what it reads from room, so that aliases cannot make a small file a huge rule.
func readYAML(node *yaml.Node, depth int, room *int) (Value, error) {
	if *room -= 1 + len(node.Value); *room < 0 {
		return Value{}, fmt.Errorf("line %d: %w", node.Line, errTooLarge)
	}
	if depth > deepest {
		return Value{}, fmt.Errorf("line %d: %w", node.Line, errTooDeep)
	}
	if node.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(node.Tag, "!!") {
		return Value{}, fmt.Errorf("line %d: %w", node.Line, errBareNot)
	}
	switch node.Kind {
	case yaml.AliasNode:
		return readYAML(node.Alias, depth+1, room)
	case yaml.ScalarNode:
		return yamlScalar(node), nil
	}

	parts := make([]Value, len(node.Content))
	for i, child := range node.Content {
		var err error
		if parts[i], err = readYAML(child, depth+1, room); err != nil {
			return Value{}, err
		}
	}
	if node.Kind == yaml.SequenceNode {
		return Value{kind: list, items: parts}, nil
	}
	v := Object()
	for i := 0; i+1 < len(parts); i += 2 {
		switch key := node.Content[i]; {
		case !parts[i].IsScalar():
			return v, fmt.Errorf(`line %d: put quotes around a value that starts with {{, as in "{{ order.code }}"`, key.Line)
		case key.ShortTag() == "!!merge":
			return v, fmt.Errorf("line %d: << is not supported; write the fields out", key.Line)
		}
		v.fields = append(v.fields, Field{parts[i].text, parts[i+1]})
	}
	return v, nil
}

// yamlScalar takes as a number only what JSON does, so that 0901234567 keeps its zero.
func yamlScalar(node *yaml.Node) Value {
	switch tag := node.ShortTag(); {
	case tag == "!!null":
		return Value{kind: null}
	case tag == "!!bool" && (strings.EqualFold(node.Value, "true") || strings.EqualFold(node.Value, "false")):
		return Value{kind: boolean, text: strings.ToLower(node.Value)}
	case (tag == "!!int" || tag == "!!float") && numberShape.MatchString(node.Value):
		return Value{kind: number, text: node.Value}
	}
	return Text(plain.Text(node.Value))
}

// YAML writes rules as a list that ParseYAML reads back.
func YAML(rules ...Rule) ([]byte, error) {
	encoded, err := json.Marshal(append([]Rule{}, rules...))
	if err != nil {
		return nil, err
	}
	var all Value
	if err := all.UnmarshalJSON(encoded); err != nil {
		return nil, err
	}
	var file bytes.Buffer
	encoder := yaml.NewEncoder(&file)
	encoder.SetIndent(2)
	if err := encoder.Encode(all.yamlNode()); err != nil {
		return nil, err
	}
	return file.Bytes(), nil
}

func (v Value) yamlNode() *yaml.Node {
	switch v.kind {
	case text:
		node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: v.text}
		// The library's other styles do not keep white space at the edges.
		if v.text != strings.TrimSpace(v.text) || v.text == "<<" {
			node.Style = yaml.DoubleQuotedStyle
		}
		return node
	case boolean, number:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: v.text}
	case list:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range v.items {
			node.Content = append(node.Content, item.yamlNode())
		}
		return node
	case object:
		node := &yaml.Node{Kind: yaml.MappingNode}
		for _, field := range v.fields {
			node.Content = append(node.Content, Text(field.Name).yamlNode(), field.Value.yamlNode())
		}
		return node
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}
}
