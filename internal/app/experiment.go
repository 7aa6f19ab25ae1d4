package app

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/lab/experiment"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/net/client"
)

const maxGroup = 40

// study is the host's page for taking a group through an experiment.
type study struct {
	browser       browser
	plan          *experiment.Plan
	group, folder ui.Editor

	session *experiment.Session
	// busy is a step that is collecting everyone's timings. Its result says that the session is over.
	busy *task[bool]
	// running takes the participants of a study through it.
	running *task[bool]
	problem string
}

// collect takes the result of a step that has ended.
func (s *study) collect() {
	if s.running.finished() {
		if err := s.running.err; err != nil && !errors.Is(err, context.Canceled) && s.session != nil {
			s.problem = panel.Sentence(err)
		}
		s.running = nil
	}
	if s.busy.finished() {
		if s.busy.err != nil {
			s.problem = panel.Sentence(s.busy.err)
		} else if s.busy.result {
			s.session = nil
			s.group.Reset("")
		}
		s.busy = nil
	}
}

func (l *lab) drawStudy(in *ui.Rect) {
	c, s := l.ui, &l.study
	if s.plan == nil {
		l.drawPlanChooser(in)
		return
	}
	section(c, in, s.plan.Title, panel.Count(len(s.plan.Conditions), "condition")+", in another order for each group.")
	if s.session == nil {
		l.drawGroupForm(in)
	} else {
		l.drawTrials(in)
	}
	callout(c, in, s.problem, palette.Bad)
}

func (l *lab) drawPlanChooser(in *ui.Rect) {
	s := &l.study
	if s.browser.open == nil {
		s.browser = browser{
			words: "Choose its TOML file of conditions. Each trial resets the world and applies the next one.", extensions: []string{".toml"},
			open: func(path string) (err error) {
				if s.plan, err = experiment.Load(path); err != nil {
					s.plan = nil
					return err
				}
				s.group.Limit, s.folder.Limit = maxGroup, maxPath
				s.folder.Reset(strings.TrimSuffix(path, filepath.Ext(path)) + "-results")
				l.ui.Focus("group")
				return nil
			},
		}
		s.browser.start(".")
	}
	section(l.ui, in, "Run an experiment", "")
	s.browser.draw(l.ui, *in)
}

func (l *lab) drawGroupForm(in *ui.Rect) {
	c, s := l.ui, &l.study
	entered := c.Field("group", labelled(c, in, "The group's id"), &s.group, "Such as 1")
	c.Field("folder", labelled(c, in, "Results go in"), &s.folder, "A folder")
	row := in.Row(40, 12)
	if c.Button(row.CutRight(170), "Another experiment…", ui.Quiet) {
		s.plan, s.problem = nil, ""
		return
	}
	if c.Button(row.CutLeft(170), "Begin with this group", ui.Primary) || entered {
		session, err := experiment.Start(l.client, s.plan, strings.TrimSpace(s.group.Text()), s.folder.Text())
		if err != nil {
			s.problem = panel.Sentence(err)
			return
		}
		if s.session, s.problem = session, ""; s.plan.Participants > 0 {
			s.running = start(l.app.ctx, func(ctx context.Context) (bool, error) { return true, session.Run(ctx, func(experiment.State) {}) })
		}
	}
}

func (l *lab) drawTrials(in *ui.Rect) {
	c, s := l.ui, &l.study
	state := s.session.State()
	l.drawParticipants(in, state)
	for i, name := range state.Order {
		row, style := in.CutTop(26), ui.Body.In(palette.Muted)
		switch mark := row.CutLeft(24).Centre(); {
		case i+1 == state.Trial && state.Running:
			c.Disc(mark, 5, palette.Warn)
			c.Text(row, panel.Clock(state.Elapsed), ui.Strong.Righted())
			style = ui.Strong
		case i < state.Trial:
			c.Icon(ui.IconTick, mark, 12, palette.Accent)
			if i+1 == state.Trial {
				c.Text(row, state.Outcome, ui.Small.Righted())
			}
		default:
			c.Ring(mark, 5, 1.2, palette.Faint)
		}
		c.Text(row.Inset(4, 0), name, style)
	}
	in.CutTop(12)
	row := in.Row(40, 12)
	for i, b := range [...]struct {
		label          string
		look           ui.Look
		offered, final bool
		do             func() error
	}{
		{"Next trial", ui.Primary, state.Upcoming != "" && s.plan.Participants == 0, false, s.session.Next},
		{"End this trial", ui.Plain, state.Running, false, s.session.End},
		{"Finish the group", ui.Plain, true, true, s.session.Close},
	} {
		if !b.offered || s.busy != nil {
			b.look = ui.Disabled
		}
		if c.Button(row.Column(i, 3, 8), b.label, b.look) {
			if s.problem = ""; b.final && s.running != nil {
				s.running.cancel()
			}
			s.busy = start(l.app.ctx, func(context.Context) (bool, error) { return b.final, b.do() })
		}
	}
	c.Paragraph(in, "trials.csv and steps.csv are in "+s.folder.Text(), ui.Small)
	in.CutTop(8)
	callout(c, in, state.Problem, palette.Warn)
}

// drawParticipants gives a study's links, and says whom it waits for.
func (l *lab) drawParticipants(in *ui.Rect, state experiment.State) {
	c, invite := l.ui, l.invite
	if l.kind == hosted {
		invite = l.relay.Invite()
	}
	for _, id := range l.study.session.Participants() {
		row := in.Row(32, 6)
		l.drawCopyKey(row.CutLeft(260), client.Links(client.WithName(invite, id))[0], "Copy the link for "+id, ui.Plain)
	}
	if state.Awaited != "" {
		callout(c, in, "Waiting for "+state.Awaited+".", palette.Blue)
	}
}

// trialWords tell the host, while they play, where the experiment has got to.
func (s *study) trialWords() string {
	if s.session == nil {
		return ""
	}
	switch state := s.session.State(); {
	case state.Running:
		return fmt.Sprintf("Trial %d of %d: %s · %s", state.Trial, state.Trials, state.Condition, panel.Clock(state.Elapsed))
	case state.Awaited != "":
		return "Waiting for " + state.Awaited
	case s.running != nil:
		return "The next trial is starting."
	case state.Upcoming != "" && s.plan.Participants == 0:
		return fmt.Sprintf("Trial %d of %d is next. Start it from Experiment in the menu.", state.Trial+1, state.Trials)
	case state.Upcoming != "":
		return "The study has stopped. See Experiment in the menu."
	}
	return "This group has done every trial."
}
