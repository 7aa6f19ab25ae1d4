// Package tomltree reads TOML into a tree that remembers each value's line, so
// that a mistake of meaning can be reported as exactly as one of syntax.
package tomltree

import (
	"cmp"
	"errors"
	"fmt"
	"sort"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// maxKeyParts bounds a dotted key, and with it the depth of the tree.
const maxKeyParts = 16

// Error is a mistake at a line of a file.
type Error struct {
	File  string
	Line  int
	Cause string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Cause) }

type kind uint8

const (
	absent kind = iota
	text
	number
	truth
	date
	list
	table
)

var nodeKinds = map[unstable.Kind]kind{
	unstable.String: text, unstable.Integer: number, unstable.Float: number, unstable.Bool: truth, unstable.Array: list, unstable.InlineTable: table,
}

var kindNames = [...]string{"nothing", "text", "a number", "true or false", "a date", "a list", "a table"}

// Document is a parsed file and the first mistake found in it. Reading goes on
// after a mistake, with defaults, so that callers check once at the end.
type Document struct {
	Root   *Value
	file   string
	breaks []int // offsets of the line feeds
	tables []*Value
	err    error
	// vague is the table whose missing key err reports. If it also has a misspelt key, Finish reports that instead.
	vague *Value
}

// Parse reads a document. The name appears in its errors.
func Parse(name string, data []byte) (*Document, error) {
	d := &Document{file: name}
	for i, b := range data {
		if b == '\n' {
			d.breaks = append(d.breaks, i)
		}
	}
	d.Root = d.newValue(table, "the file", 1)
	var parser unstable.Parser
	parser.Reset(data)
	for current := d.Root; d.err == nil && parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			d.assign(current, node)
		} else {
			current = d.open(node)
		}
	}
	var syntax *unstable.ParserError
	if d.err == nil && errors.As(parser.Error(), &syntax) {
		// The highlight is a slice of data, so its capacity tells where it starts.
		offset := min(cap(data)-cap(syntax.Highlight), len(data)-1)
		return nil, &Error{name, d.line(offset), "this is not valid TOML: " + syntax.Message}
	}
	return d, errors.Join(d.err, parser.Error())
}

func (d *Document) line(offset int) int { return sort.SearchInts(d.breaks, offset) + 1 }

func (d *Document) newValue(k kind, key string, line int) *Value {
	v := &Value{document: d, kind: k, key: key, line: line}
	if k == table {
		v.fields = map[string]*Value{}
		d.tables = append(d.tables, v)
	}
	return v
}

// descend follows all but the last part of a dotted key.
func (d *Document) descend(from *Value, node *unstable.Node) (parent *Value, key string, line int) {
	parent = from
	for parts, n := node.Key(), 0; parts.Next(); n++ {
		key, line = string(parts.Node().Data), d.line(int(parts.Node().Raw.Offset))
		if parts.IsLast() {
			break
		}
		next := parent.field(key)
		if next == nil {
			next = parent.add(d.newValue(table, key, line))
		} else if next.kind == list && !next.inline {
			next = next.items[len(next.items)-1]
		}
		if n >= maxKeyParts {
			d.newValue(absent, key, line).Fail("a key may have at most " + strconv.Itoa(maxKeyParts) + " parts")
			break
		}
		if next.kind != table || next.inline {
			d.repeated(next, line)
			break
		}
		parent = next
	}
	return parent, key, line
}

func (d *Document) repeated(first *Value, line int) {
	d.newValue(absent, first.key, line).Fail(fmt.Sprintf("%q was already given on line %d", first.key, first.line))
}

// open handles a [table] or [[table]] header.
func (d *Document) open(node *unstable.Node) *Value {
	parent, key, line := d.descend(d.Root, node)
	old, fresh := parent.field(key), d.newValue(table, key, line)
	fresh.headed = true
	switch isList := node.Kind == unstable.ArrayTable; {
	case old == nil && isList:
		parent.add(d.newValue(list, key, line)).items = []*Value{fresh}
	case old == nil:
		parent.add(fresh)
	case isList && old.kind == list && !old.inline:
		old.items = append(old.items, fresh)
	case !isList && old.kind == table && !old.inline && !old.headed:
		old.headed = true
		return old
	default:
		d.repeated(old, line)
	}
	return fresh
}

func (d *Document) assign(to *Value, node *unstable.Node) {
	parent, key, line := d.descend(to, node)
	if old := parent.field(key); old != nil {
		d.repeated(old, line)
		return
	}
	parent.add(d.convert(node.Value(), key, line))
}

func (d *Document) convert(node *unstable.Node, key string, line int) *Value {
	if node.Kind != unstable.Array && node.Raw.Length > 0 {
		line = d.line(int(node.Raw.Offset))
	}
	v := d.newValue(cmp.Or(nodeKinds[node.Kind], date), key, line)
	switch v.kind {
	case list:
		for items := node.Children(); items.Next(); {
			v.items = append(v.items, d.convert(items.Node(), key, line))
		}
		if len(v.items) > 0 {
			v.line = v.items[0].line
		}
	case table:
		for fields := node.Children(); fields.Next(); {
			d.assign(v, fields.Node())
		}
	case text, truth:
		v.text = string(node.Data)
	case number:
		v.text = strings.ReplaceAll(string(node.Data), "_", "")
	}
	v.inline = true
	return v
}
