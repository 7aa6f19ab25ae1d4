package dom

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/scene/view"
)

func FuzzTextStaysText(f *testing.F) {
	f.Add(`"],["script",{},["alert(1)`)
	f.Add("a\\\n\x00\xff 你好[")
	f.Fuzz(func(t *testing.T, text string) {
		if text == "" {
			return
		}
		var got any
		valid := string([]rune(text))
		want := []any{[]any{"p", map[string]any{"class": "a b", "data-key": valid}, []any{valid}}, []any{"i", map[string]any{}, []any{}}}
		if err := json.Unmarshal([]byte(JSON(Node{}, Text("p.a.b", text).Key(text), E("i"))), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, %v", got, err)
		}
	})
}

func TestEveryKindOfRowIsPainted(t *testing.T) {
	one := panel.Series{1}
	for _, row := range []panel.Row{
		panel.Heading{}, panel.Line{Text: "a"}, panel.Step{}, panel.Buttons{List: []panel.Button{{}}}, panel.Person{}, panel.Toggle{},
		panel.Choice{}, panel.Number{}, panel.Meter{}, panel.Figure{History: one}, panel.Delays{Receive: one, Handle: one},
	} {
		if JSON(new(Painter).Rows(row)...) == "[]" {
			t.Errorf("a %T is not", row)
		}
	}
}

func TestANumberFromThePageIsKeptWithinItsRange(t *testing.T) {
	var p Painter
	var got []float64
	p.Rows(panel.Number{Setting: view.Setting{Name: "balls", Min: 1, Max: 10}, Set: func(x float64) { got = append(got, x) }})
	for _, value := range []string{"4", "99", "", "NaN"} {
		p.Act("number/balls", value)
	}
	if p.Act("gone", "1"); !reflect.DeepEqual(got, []float64{4, 10}) {
		t.Errorf("it was set to %v", got)
	}
}
