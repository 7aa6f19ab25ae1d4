package clipboard

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

// patience is how long the program that owns the clipboard has to answer.
const patience = 2 * time.Second

// System is the X clipboard. What is copied stays on offer until the process ends.
type System struct {
	once sync.Once
	x    *xcb
	err  error

	selection, utf8, targets uint32

	offered atomic.Pointer[string]
	answers chan string
}

func (s *System) open() error {
	s.once.Do(func() {
		if s.x, s.err = dial(); s.err != nil {
			return
		}
		s.selection, s.utf8, s.targets = s.x.atom("CLIPBOARD"), s.x.atom("UTF8_STRING"), s.x.atom("TARGETS")
		s.answers = make(chan string, 1)
		go s.serve()
	})
	return s.err
}

func (s *System) Read() (string, error) {
	if err := s.open(); err != nil {
		return "", err
	}
	select {
	case <-s.answers: // to a question that was given up on
	default:
	}
	s.x.convertSelection(s.x.handle, s.x.window, s.selection, s.utf8, s.selection, 0)
	s.x.flush(s.x.handle)
	select {
	case text := <-s.answers:
		return text, nil
	case <-time.After(patience):
		return "", errors.New("the program that holds the clipboard did not answer")
	}
}

func (s *System) Write(text string) error {
	if err := s.open(); err != nil {
		return err
	}
	s.offered.Store(&text)
	s.x.setSelectionOwner(s.x.handle, s.x.window, s.selection, 0)
	if s.x.flush(s.x.handle) <= 0 {
		return errors.New("the clipboard lost the display")
	}
	return nil
}

func (s *System) serve() {
	for {
		event, ok := s.x.next()
		if !ok {
			return
		}
		// The top bit only says that another client sent it.
		switch event[0] & 0x7f {
		case selectionRequest:
			s.give(event[:])
		case selectionNotify:
			text := ""
			if property := word(event[:], 5); property != 0 {
				text = s.x.take(property)
			}
			select {
			case s.answers <- text:
			default:
			}
		}
	}
}

func (s *System) give(request []byte) {
	x := s.x
	stamp, requestor, target, property := word(request, 1), word(request, 3), word(request, 5), word(request, 6)
	if property == 0 {
		property = target
	}
	switch text := s.offered.Load(); {
	case target == s.targets:
		x.changeProperty(x.handle, 0, requestor, property, atomAtom, 32, 3, words(s.targets, s.utf8, atomString))
	case text != nil && (target == s.utf8 || target == atomString):
		x.changeProperty(x.handle, 0, requestor, property, target, 8, uint32(len(*text)), []byte(*text))
	default:
		property = 0
	}
	answer := words(0, stamp, requestor, s.selection, target, property, 0, 0)
	answer[0] = selectionNotify
	x.sendEvent(x.handle, 0, requestor, 0, answer)
	x.flush(x.handle)
}
