package node

import (
	"reflect"

	"google.golang.org/protobuf/runtime/protoimpl"
)

// sizeOf estimates the bytes that a value keeps alive. It asks the value nothing,
// so it stays right when the rules gain a new cache. Nobody may change the value meanwhile.
func sizeOf(value any) int64 {
	s := sizer{seen: map[address]bool{}, flat: map[reflect.Type]bool{}}
	return s.beyond(reflect.ValueOf(value))
}

// address tells a list from its first element, which is at the same place.
type address struct {
	at   uintptr
	kind reflect.Kind
}

type sizer struct {
	seen map[address]bool
	flat map[reflect.Type]bool
}

// beyond returns the size of all that v points to and that has not been counted.
func (s sizer) beyond(v reflect.Value) (size int64) {
	switch v.Kind() {
	case reflect.String:
		return int64(v.Len())
	case reflect.Interface:
		return s.beyond(v.Elem())
	case reflect.Pointer:
		if s.first(v) {
			size = int64(v.Type().Elem().Size()) + s.beyond(v.Elem())
		}
	case reflect.Struct:
		// A protobuf message points to the descriptions of all messages, which the whole program shares and changes.
		if v.Type() == reflect.TypeFor[protoimpl.MessageState]() {
			return 0
		}
		for i := range v.NumField() {
			size += s.beyond(v.Field(i))
		}
	case reflect.Slice:
		if v.Cap() == 0 || !s.first(v) {
			return 0
		}
		size = int64(v.Cap()) * int64(v.Type().Elem().Size())
		fallthrough
	case reflect.Array:
		if !s.isFlat(v.Type().Elem()) {
			for i := range v.Len() {
				size += s.beyond(v.Index(i))
			}
		}
	case reflect.Map:
		for entry := v.MapRange(); entry.Next(); {
			size += 2*int64(v.Type().Key().Size()+v.Type().Elem().Size()) + s.beyond(entry.Key()) + s.beyond(entry.Value())
		}
	}
	return size
}

func (s sizer) first(v reflect.Value) bool {
	at := address{v.Pointer(), v.Kind()}
	was := v.IsNil() || s.seen[at]
	s.seen[at] = true
	return !was
}

// isFlat says whether a type points to nothing, so that a list of it need not be gone through.
func (s sizer) isFlat(t reflect.Type) bool {
	flat, known := s.flat[t]
	if known {
		return flat
	}
	switch t.Kind() {
	case reflect.Array:
		flat = s.isFlat(t.Elem())
	case reflect.Struct:
		flat = true
		for i := range t.NumField() {
			flat = flat && s.isFlat(t.Field(i).Type)
		}
	default:
		flat = t.Kind() <= reflect.Complex128
	}
	s.flat[t] = flat
	return flat
}
