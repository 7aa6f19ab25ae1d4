package swarm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// The arena's own settings pass to the share. These are the peers'.
const (
	ballsSetting = "balls"
	// rateSetting is how often balls are streamed and forces sent, in Hz.
	rateSetting = "rate"
	// showSetting is each player's own, and is never sent.
	showSetting = "show"
	// Commands travel as settings too. Each new version of the step or reset setting runs that command once.
	pausedSetting = "paused"
	stepSetting   = "step"
	resetSetting  = "reset"

	leastRate, usualRate, mostRate = 2, 20, 50
)

func (p *Peer) value(name string) int64 { return p.settings[name].GetSetting().GetThousandths() }

func (p *Peer) rate() int64 { return cmp.Or(p.value(rateSetting)/1000, usualRate) }

func (p *Peer) interval() time.Duration { return time.Second / time.Duration(p.rate()) }

// set changes a setting for everyone. Whoever adds balls owns them first.
func (p *Peer) set(name string, thousandths int64) error {
	before := len(p.balls)
	s := &pb.PeerSetting{
		Setting: &pb.Setting{Name: name, Thousandths: thousandths},
		Version: p.settings[name].GetVersion() + 1, Author: uint32(p.self.ID),
	}
	if err := p.apply(s); err != nil {
		return err
	}
	for _, m := range p.members {
		p.tellSettings(m)
	}
	for i := before; i < len(p.balls); i++ {
		p.share.Start(i)
		p.own(i, 1)
	}
	return nil
}

func (p *Peer) learn(s *pb.PeerSetting) {
	known := p.settings[s.GetSetting().GetName()]
	if known == nil || cmp.Or(compareCounts(s.GetVersion(), known.GetVersion()), cmp.Compare(s.GetAuthor(), known.GetAuthor())) > 0 {
		// One that is not understood may be a later release's.
		_ = p.apply(s)
	}
}

func whole(name string, thousandths, least, most int64) error {
	if thousandths < least*1000 || thousandths > most*1000 || thousandths%1000 != 0 {
		return fmt.Errorf("%s must be a whole number from %d to %d, not %.12g", name, least, most, float64(thousandths)/1000)
	}
	return nil
}

func (p *Peer) apply(s *pb.PeerSetting) (err error) {
	name, value := s.GetSetting().GetName(), s.GetSetting().GetThousandths()
	switch name {
	case rateSetting:
		err = whole(name, value, leastRate, mostRate)
	case pausedSetting:
		err, p.steps = whole(name, value, 0, 1), 0
	case stepSetting:
		p.steps = min(p.steps+1, mostTicks)
	case resetSetting:
		for i := range p.balls {
			if p.balls[i].owned {
				p.share.Start(i)
			}
		}
	case ballsSetting:
		if err = whole(name, value, 0, MaxBalls); err == nil {
			err = p.share.Set(name, value)
			p.resize()
		}
	default:
		err = p.share.Set(name, value)
	}
	if err == nil {
		p.settings[name] = s
	}
	return err
}

func (p *Peer) resize() {
	count := p.share.Count()
	for _, b := range p.balls[min(count, len(p.balls)):] {
		if b.owned {
			p.self.owned--
		}
	}
	p.balls = p.balls[:min(count, len(p.balls))]
	for len(p.balls) < count {
		p.balls = append(p.balls, ball{since: p.now})
	}
}

func (p *Peer) tellSettings(m *member) {
	m.to().Settings = nil
	for _, name := range slices.Sorted(maps.Keys(p.settings)) {
		m.out.Settings = append(m.out.Settings, p.settings[name])
	}
}

func (p *Peer) choose(s *pb.Setting) error {
	if s.GetName() == showSetting {
		p.showAll = s.GetThousandths() != 0
		return nil
	}
	return p.set(s.GetName(), s.GetThousandths())
}

func (p *Peer) command(name string) error {
	switch name {
	case "pause":
		return p.set(pausedSetting, 1000-p.value(pausedSetting))
	case "step":
		return cmp.Or(p.set(pausedSetting, 1000), p.set(stepSetting, 0))
	case "reset":
		return p.set(resetSetting, 0)
	}
	return nil
}
