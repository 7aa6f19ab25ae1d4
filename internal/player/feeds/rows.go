package feeds

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/net/video"
	"github.com/tandem-vr/tandem/scene/view"
)

// wording is what is said of each kind of feed.
var wording = [...]struct {
	title, start, stop, starting, on string
	icon                             panel.Icon
}{
	video.Screen: {
		"Your screen", "Share my screen", "Stop sharing my screen", "Starting to share your screen…", "You are sharing your screen",
		panel.Icon{{3, 4, 21, 4, 21, 17, 3, 17, 3, 4}, {8, 21, 16, 21}},
	},
	video.Camera: {
		"Your camera", "Show my camera", "Turn my camera off", "Starting your camera…", "Your camera is on",
		panel.Icon{{2, 6, 16, 6, 16, 18, 2, 18, 2, 6}, {16, 10.5, 22, 7, 22, 17, 16, 13.5}},
	},
}

// Rows are the card that the toolbar's Share opens. started is called after a press that starts a capture.
func (s *Sharer) Rows(started func()) (rows []panel.Row) {
	for _, kind := range kinds {
		o, words := &s.feeds[kind], &wording[kind]
		head := panel.Heading{Title: words.title}
		button := panel.Button{ID: fmt.Sprint("share/", kind), Label: words.stop, Look: panel.Danger, Press: func() { s.Stop(kind) }}
		var devices []string
		if o.capture == nil {
			if devices, head.Words = s.offer(kind); devices == nil {
				rows = append(rows, head)
				continue
			}
			o.device = min(o.device, len(devices)-1)
			button.Label, button.Look, button.Press = words.start, panel.Primary, func() {
				s.Start(kind)
				started()
			}
		}
		if rows = append(rows, head); len(devices) > 1 {
			rows = append(rows, panel.Choice{ID: fmt.Sprint("share/device/", kind), Label: "Share", Options: devices, Chosen: o.device, Set: func(i int) { o.device = i }})
		}
		if places := s.places(kind); len(places.Options) > 1 {
			rows = append(rows, places)
		}
		if rows = append(rows, panel.Buttons{List: []panel.Button{button}}); o.problem != "" {
			rows = append(rows, panel.Line{Text: o.problem, Colour: palette.Warn})
		}
	}
	if s.Pages.Recorders() != "" {
		rows = append(rows, s.Pages.Consent())
	}
	return rows
}

// offer lists the devices that the player may start, or says why there are none.
func (s *Sharer) offer(kind video.Kind) (devices []string, whyNot string) {
	devices, err := s.Devices.List(kind)
	if err != nil {
		return nil, panel.Sentence(err)
	}
	if cannot := s.Room.Sharing(kind).Cannot; cannot != "" {
		return nil, panel.Sentence(errors.New(cannot))
	}
	return devices, ""
}

// places chooses where a feed is shown, and moves one that is on.
func (s *Sharer) places(kind video.Kind) panel.Choice {
	row := panel.Choice{ID: fmt.Sprint("share/place/", kind)}
	if kind == video.Camera {
		if row.Options = []string{"Above my head", "In place of my face"}; s.asFace {
			row.Chosen = 1
		}
		row.Set = func(i int) { s.moveCamera(i == 1) }
		return row
	}
	var screens []view.ThingID
	for _, item := range s.Pages.View.Items {
		if item.Kind == view.ScreenItem {
			name := "On the room's screen"
			if item.Title != "" && item.Title != "Screen" {
				name = "On " + item.Title
			}
			if slices.Contains(row.Options, name) {
				name = fmt.Sprint(name, " ", len(screens)+1)
			}
			screens, row.Options = append(screens, item.ID), append(row.Options, name)
		}
	}
	screens, row.Options = append(screens, 0), append(row.Options, "On a panel before me")
	row.Chosen, row.Set = max(slices.Index(screens, s.place()), 0), func(i int) { s.moveScreen(screens[i]) }
	return row
}

// Badge says what is being captured, from the press until it has ended, with a button to stop each.
func (s *Sharer) Badge() (badge []panel.BarButton) {
	for _, kind := range kinds {
		o, words := &s.feeds[kind], &wording[kind]
		if o.capture == nil {
			continue
		}
		label := panel.BarButton{Button: panel.Button{Label: words.starting}, Icon: words.icon}
		if o.capture.live() {
			label.Label = words.on
		}
		stop := panel.Button{ID: fmt.Sprint("stop/", kind), Label: "Stop", Press: func() { s.Stop(kind) }}
		badge = append(badge, label, panel.BarButton{Button: stop, Name: fmt.Sprint("Stop your ", kind), On: true})
	}
	return badge
}
