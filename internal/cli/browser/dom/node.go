// Package dom describes HTML as a tree, which the page's dom.js makes real. Text is only ever
// a text node there, so nothing that a player types can become markup.
package dom

import (
	"fmt"
	"image/color"
	"slices"
	"strconv"
	"strings"
)

// Node is an element or some text. The zero value is nothing.
type Node struct {
	tag, text string
	// attributes are names and values in turn.
	attributes []string
	children   []Node
}

// E makes an element from a tag and any classes, as in "p.note.warn".
func E(selector string, children ...Node) Node {
	tag, classes, _ := strings.Cut(selector, ".")
	n := Node{tag: tag, children: children}
	return n.With("class", strings.ReplaceAll(classes, ".", " "))
}

// Text makes an element that holds only text, or nothing if there is no text.
func Text(selector, text string) Node {
	if text == "" {
		return Node{}
	}
	return E(selector, Node{text: text})
}

// Icon is one of the symbols in index.html.
func Icon(name string) Node {
	return E("svg.icon", E("use").With("href", "#icon-"+name)).With("aria-hidden", "true")
}

// If is a node, or nothing.
func If(shown bool, n Node) Node {
	if !shown {
		return Node{}
	}
	return n
}

// With sets an attribute, unless the value is empty. A name that starts with "--" is a property for style.css.
func (n Node) With(name, value string) Node {
	if value != "" && n.tag != "" {
		n.attributes = append(slices.Clip(n.attributes), name, value)
	}
	return n
}

// Number sets an attribute to a number.
func (n Node) Number(name string, value float32) Node {
	return n.With(name, strconv.FormatFloat(float64(value), 'f', 2, 32))
}

// Key names an element among its siblings, so that it keeps the focus when they change.
func (n Node) Key(key string) Node { return n.With("data-key", key) }

// In gives an element its colour, unless that is the zero one.
func (n Node) In(c color.NRGBA) Node {
	if c == (color.NRGBA{}) {
		return n
	}
	return n.With("--colour", fmt.Sprintf("#%02x%02x%02x%02x", c.R, c.G, c.B, c.A))
}

// JSON encodes nodes as an array, each one as a string or as [tag, attributes, children].
func JSON(nodes ...Node) string { return string(appendNodes(nil, nodes)) }

func appendNodes(b []byte, nodes []Node) []byte {
	b = append(b, '[')
	for _, n := range nodes {
		if n.tag == "" && n.text == "" {
			continue
		}
		if b[len(b)-1] != '[' {
			b = append(b, ',')
		}
		if n.tag == "" {
			b = appendString(b, n.text)
			continue
		}
		b = append(appendString(append(b, '['), n.tag), ",{"...)
		for i := 0; i < len(n.attributes); i += 2 {
			if i > 0 {
				b = append(b, ',')
			}
			b = appendString(append(appendString(b, n.attributes[i]), ':'), n.attributes[i+1])
		}
		b = append(appendNodes(append(b, "},"...), n.children), ']')
	}
	return append(b, ']')
}

// appendString spares the name tags, which are encoded for every picture, the reflection of encoding/json.
func appendString(b []byte, text string) []byte {
	b = append(b, '"')
	for _, c := range []byte(text) {
		if c < ' ' || c == '"' || c == '\\' {
			b = fmt.Appendf(b, `\u%04x`, c)
		} else {
			b = append(b, c)
		}
	}
	return append(b, '"')
}
