package panel

import (
	"fmt"
	"math"
	"slices"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// Pages describes what every painter shows, as rows. A page that does not apply to the player has none.
type Pages struct {
	Room
	// Send is nil for a player with no body, and Moderate in a room from which nobody can be removed.
	// Both tell the player of any refusal.
	Send       func(*pb.Input)
	Moderate   func(view.PlayerID, pb.Moderation)
	Confirming *Confirmation
}

// Board is a world's instructions, timer, checklist and scores. It starts with a Heading.
func (p Pages) Board() []Row {
	b := &p.View.Board
	if b.Title == "" && b.Instructions == "" && len(b.Rows) == 0 {
		return nil
	}
	head := Heading{Title: b.Title, Words: b.Instructions}
	if b.Timed {
		head.Note = stopwatch(b.Seconds)
	}
	rows := []Row{head}
	for _, row := range b.Rows {
		step := Step{Row: row}
		if row.Player != 0 {
			step.Colour = p.Player(row.Player).Colour
		}
		rows = append(rows, step)
	}
	for _, goal := range b.Goals {
		if goal.Kind == view.Turn {
			rows = append(rows, Meter{Level: goal.Progress, Colour: palette.Warn})
		}
	}
	return rows
}

// Commands are a world's buttons, three to a row.
func (p Pages) Commands() (rows []Row) {
	if p.Send == nil {
		return nil
	}
	for commands := range slices.Chunk(p.View.Commands, 3) {
		var row Buttons
		for _, c := range commands {
			row.List = append(row.List, p.sender("command/"+c.Name, c.Label, &pb.Input{Action: &pb.Input_Command{Command: &pb.Command{Name: c.Name}}}))
		}
		rows = append(rows, row)
	}
	return rows
}

func (p Pages) sender(id, label string, input *pb.Input) Button {
	return Button{ID: id, Label: label, Press: func() { p.Send(input) }}
}

// Settings are a world's, which change for everyone at once.
func (p Pages) Settings() (rows []Row) {
	for _, s := range p.View.Settings {
		text := Quantity(s.Value, s.Unit)
		if i := int(s.Value); i >= 0 && i < len(s.Choices) {
			text = s.Choices[i]
		}
		rows = append(rows, Number{Setting: s, Text: text, Set: func(value float64) {
			p.Send(&pb.Input{Action: &pb.Input_Setting{Setting: &pb.Setting{Name: s.Name, Thousandths: int64(math.Round(value * 1000))}}})
		}})
	}
	return rows
}

// Moderates says whether the player may mute, kick and let in others.
func (p Pages) Moderates() bool { return p.Status.Host && p.Moderate != nil }

// Host is the host's say over the world and over newcomers.
func (p Pages) Host() (rows []Row) {
	s := p.Status
	if s.Host && p.Send != nil {
		button := func(id, label string, action pb.HostAction) Button {
			return p.sender(id, label, &pb.Input{Action: &pb.Input_Host{Host: &pb.Host{Action: action}}})
		}
		pause := button("host/1", "Pause", pb.HostAction_HOST_ACTION_PAUSE)
		if p.View.Paused {
			pause = button("host/1", "Carry on", pb.HostAction_HOST_ACTION_RESUME)
		}
		rows = append(rows, Heading{Title: "You are the host"}, Buttons{List: []Button{
			button("host/0", "Gather everyone", pb.HostAction_HOST_ACTION_GATHER), pause, button("host/2", "Reset the world", pb.HostAction_HOST_ACTION_RESET),
		}})
	}
	if !p.Moderates() {
		return rows
	}
	rows = append(rows,
		p.access("Lock the room", s.Locked, pb.Moderation_MODERATION_LOCK, pb.Moderation_MODERATION_UNLOCK),
		p.access("Newcomers wait to be let in", s.WaitingRoom, pb.Moderation_MODERATION_WAITING_ROOM_ON, pb.Moderation_MODERATION_WAITING_ROOM_OFF),
		p.access("Only those whom I allow may add and delete", s.AddingRestricted, pb.Moderation_MODERATION_RESTRICT_ADDING, pb.Moderation_MODERATION_OPEN_ADDING),
	)
	rows = append(rows, p.adders()...)
	if s.Banned > 0 {
		allow := Button{ID: "Allow them back", Label: "Allow them back", Press: func() { p.Moderate(0, pb.Moderation_MODERATION_UNBAN_ALL) }}
		rows = append(rows, Buttons{Label: fmt.Sprint(s.Banned, " kicked, who cannot come back"), List: []Button{allow}})
	}
	return rows
}

// adders says of each other player whether they may add and delete, while not everyone may.
func (p Pages) adders() (rows []Row) {
	for _, player := range p.View.Players {
		if !p.Status.AddingRestricted || player.ID == p.Me {
			continue
		}
		may, button := " may not", p.moderation("adding/", "Allow", Plain, player.ID, pb.Moderation_MODERATION_ALLOW_ADDING)
		if slices.ContainsFunc(p.Status.Players, func(s client.PlayerStatus) bool { return s.ID == player.ID && s.MayAdd }) {
			may, button = " may", p.moderation("adding/", "Forbid", Plain, player.ID, pb.Moderation_MODERATION_DISALLOW_ADDING)
		}
		rows = append(rows, Buttons{Label: player.Name + may + " add and delete", List: []Button{button}})
	}
	return rows
}

func (p Pages) access(label string, on bool, turnOn, turnOff pb.Moderation) Toggle {
	return Toggle{Label: label, On: on, Set: func(on bool) {
		if on {
			p.Moderate(0, turnOn)
		} else {
			p.Moderate(0, turnOff)
		}
	}}
}

// People are those who wait, play and watch, with the host's buttons for each.
func (p Pages) People() []Row {
	s := p.Status
	rows := p.visitors(fmt.Sprint(len(s.Waiting), " waiting to be let in"), s.Waiting, true)
	rows = append(rows, Heading{Title: Count(len(p.View.Players), "player")})
	for _, row := range p.Persons(p.Players()) {
		player := row.Player
		if p.Moderates() && player.ID != p.Me {
			mute := p.moderation("mute/", "Mute", Plain, player.ID, pb.Moderation_MODERATION_MUTE)
			if row.Muted {
				mute = p.moderation("mute/", "Unmute", Plain, player.ID, pb.Moderation_MODERATION_UNMUTE)
			}
			row.Buttons = []Button{mute, p.kick(player.ID)}
		}
		row.Buttons = slices.Concat(p.stopVideo(player), row.Buttons, p.present(player))
		rows = append(rows, row)
	}
	return append(rows, p.visitors(Count(len(s.Observers), "observer")+", who can hear the room", s.Observers, false)...)
}

// Persons are the rows of some players, with no buttons.
func (r Room) Persons(players []view.Player) (rows []Person) {
	apart := r.Apart()
	for _, player := range players {
		if !apart {
			player.Site = ""
		}
		rows = append(rows, Person{Player: player, Muted: r.Muted(player.ID)})
	}
	return rows
}

func (p Pages) visitors(title string, visitors []client.Visitor, waiting bool) []Row {
	if len(visitors) == 0 {
		return nil
	}
	rows := []Row{Heading{Title: title}}
	for _, v := range visitors {
		row := Person{Player: view.Player{Name: VisitorName(v)}, Visitor: true}
		if waiting && v.Observer {
			row.Name += " (to watch)"
		}
		if p.Moderates() {
			if waiting {
				row.Buttons = append(row.Buttons, p.moderation("admit/", "Let in", Primary, v.ID, pb.Moderation_MODERATION_ADMIT))
			}
			row.Buttons = append(row.Buttons, p.kick(v.ID))
		}
		rows = append(rows, row)
	}
	return rows
}

func (p Pages) moderation(idPrefix, label string, look Look, who view.PlayerID, action pb.Moderation) Button {
	return Button{ID: fmt.Sprint(idPrefix, who), Label: label, Look: look, Press: func() {
		*p.Confirming = ""
		p.Moderate(who, action)
	}}
}

// kick takes a second press on the same person, because the list shifts as people come and go.
func (p Pages) kick(who view.PlayerID) Button {
	return p.Confirming.Guard(p.moderation("kick/", "Kick", Danger, who, pb.Moderation_MODERATION_KICK), "Sure?")
}

// Location offers the sites that the player can move to, if there is more than one.
func (p Pages) Location(sites []string, move func(site string)) []Row {
	if len(sites) < 2 {
		return nil
	}
	here, players := max(0, slices.Index(sites, p.Status.Site)), map[string]int{}
	for i := range p.View.Players {
		players[p.View.Players[i].Site]++
	}
	row := Choice{ID: "site", Label: "Play from", Chosen: here, Apply: "Move there", Set: func(i int) { move(sites[i]) }}
	for _, site := range sites {
		row.Options, row.Notes = append(row.Options, p.siteName(site)), append(row.Notes, fmt.Sprint(players[site], " here"))
	}
	return []Row{row}
}

// Speaking is the player's microphone, with any rows for choosing its device, and what keeps them from being heard.
func (p Pages) Speaking(m Microphone, setMode func(mode int), device ...Row) (rows []Row) {
	if p.Send != nil {
		words := [...]string{
			muted:      "It is closed, and nobody hears you.",
			pushToTalk: "Players near you hear you while you hold " + m.TalkButton + ".",
			open:       "Players near you hear you whenever you speak.",
		}
		if m.TalkButton == "" {
			words[pushToTalk] = "These controllers have no button for push to talk."
		}
		if m.MuteButton != "" {
			words[open] += " " + m.MuteButton + " mutes it."
		}
		level := Meter{Label: "Level", Level: m.Level, Colour: palette.Muted}
		if m.Speaking {
			level.Colour = palette.Accent
		}
		mode := Choice{ID: "voice", Options: []string{"Muted", "Push to talk", "Open microphone"}, Chosen: m.Mode, Set: setMode}
		rows = slices.Concat([]Row{Heading{Title: "Your microphone", Words: words[m.Mode]}, mode}, device, []Row{level, p.Consent()})
	}
	if m.Problem != "" {
		rows = append(rows, Line{Text: m.Problem, Colour: palette.Warn})
	}
	if p.Muted(p.Me) {
		rows = append(rows, Line{Text: "The host has muted you.", Colour: palette.Bad})
	}
	return rows
}

// Consent says whether recordings may have the player's voice, screen and camera.
func (p Pages) Consent() Row {
	return Toggle{Label: "Recordings of this room may have my voice and video", On: p.Player(p.Me).Consents, Set: func(agree bool) {
		p.Send(&pb.Input{Action: &pb.Input_Consent{Consent: &pb.Consent{Agree: agree}}})
	}}
}

// Mixer keeps how loud each player is, where 1 is as they were sent.
type Mixer interface {
	Volume(view.PlayerID) float32
	SetVolume(view.PlayerID, float32)
}

// Volumes are those of the other players.
func (p Pages) Volumes(mixer Mixer) []Row {
	rows := []Row{Heading{Title: "How loud each player is"}}
	for _, player := range p.View.Players {
		if percent := 100 * float64(mixer.Volume(player.ID)); player.ID != p.Me {
			rows = append(rows, Number{
				Setting: view.Setting{Name: fmt.Sprint("volume/", player.ID), Label: player.Name, Value: percent, Max: 200, Step: 5},
				Text:    fmt.Sprintf("%.0f%%", percent), Player: &player,
				Set: func(percent float64) { mixer.SetVolume(player.ID, float32(percent/100)) },
			})
		}
	}
	if len(rows) == 1 {
		rows = append(rows, Line{Text: "Nobody else is here yet.", Colour: palette.Muted})
	}
	return rows
}
