package scene

import "testing"

func TestEveryBuiltinWorldLoads(t *testing.T) {
	for _, name := range Builtin() {
		w, err := Load(name)
		if err != nil {
			t.Fatal(err)
		}
		for i, m := range w.Stage().Meshes {
			if len(m.Indices) == 0 {
				t.Errorf("%s: mesh %d is empty", name, i)
			}
		}
	}
}
