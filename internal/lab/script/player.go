package script

import (
	"fmt"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// handHeight and walkSpeed are in mm and mm/s.
	handHeight = 1200
	walkSpeed  = 4000
	// A player gives up going to a thing after this many looks, and teleports there.
	patience = 50
)

// player goes to a thing, takes it, moves it about and throws it, and does all
// else that inputs allow at odd moments.
type player struct {
	run      *Run
	id       view.PlayerID
	sequence uint64
	// wanted is the thing that they are going to, or 0.
	wanted view.ThingID
	// looks counts down to the end of what they are doing.
	looks int32
	// grip is where they took hold, relative to the body.
	grip *pb.Millis
}

func minus(a, b *pb.Millis) *pb.Millis { return &pb.Millis{X: a.X - b.X, Y: a.Y - b.Y, Z: a.Z - b.Z} }

func (p *player) put(sequence uint64, input *pb.Input) {
	stamp := int64(p.run.State.Tick())*scene.Tick.Microseconds() + int64(len(p.run.frame))
	p.run.frame = append(p.run.frame, &pb.OrderedInput{Player: uint32(p.id), Sequence: sequence, StampUs: stamp, Input: input})
}

// send drops what a relay would refuse, such as a grab from too far away.
func (p *player) send(input *pb.Input) {
	if scene.CheckInput(input) == nil {
		p.sequence++
		p.put(p.sequence, input)
	}
}

func (p *player) join() {
	join := &pb.Join{Name: fmt.Sprint("player ", p.id), Colour: uint32(p.run.between(0, 0xFFFFFF))}
	p.put(0, &pb.Input{Action: &pb.Input_Join{Join: join}})
}

func (p *player) act() {
	r := p.run
	me := r.view.Player(p.id)
	if me == nil || me.Away {
		p.join()
		return
	}
	p.looks--
	switch thing := r.view.Thing(p.wanted); {
	case me.Holds[view.Right] != 0 || me.Rides != 0:
		p.carry(me)
	case thing != nil:
		p.approach(me, thing)
	case p.looks < 0:
		p.choose(me)
	}
	switch chance := r.between(0, 999); {
	case chance < 2:
		p.put(0, &pb.Input{Action: &pb.Input_Leave{Leave: &pb.Leave{}}})
	case chance < 4:
		p.put(0, &pb.Input{Action: &pb.Input_Presence{Presence: &pb.Presence{Away: true}}})
	case chance < 10:
		p.send(&pb.Input{Action: &pb.Input_Rumble{Rumble: &pb.Rumble{}}})
	case chance < 40 && r.view.Regions:
		region := &pb.Influence{Centre: scene.Millis(me.Position), RadiusMm: uint32(r.between(2000, 6000)), Strength: 500 * r.between(-2, 2)}
		p.send(&pb.Input{Action: &pb.Input_Influence{Influence: region}})
	case chance >= 40 && chance < 60:
		p.review()
	case chance >= 950:
		p.shoot(me)
	}
}

// choose picks a thing, half the time the one that the player before wants, so that they race or carry together.
func (p *player) choose(me *view.Player) {
	r := p.run
	p.looks = r.between(patience/2, patience)
	if len(r.view.Things) == 0 || r.between(0, 4) == 0 {
		p.wander()
		return
	}
	thing := &r.view.Things[r.between(0, int32(len(r.view.Things)-1))]
	if other := r.view.Thing(r.players[max(int(me.ID)-2, 0)].wanted); other != nil && r.between(0, 1) == 0 {
		thing = other
	}
	p.wanted = thing.ID
	p.send(&pb.Input{Action: &pb.Input_Travel{Travel: &pb.Travel{To: scene.Millis(thing.Position)}}})
}

func (p *player) wander() {
	walk := &pb.Walk{XMmS: p.run.between(-walkSpeed, walkSpeed), ZMmS: p.run.between(-walkSpeed, walkSpeed)}
	p.send(&pb.Input{Action: &pb.Input_Walk{Walk: walk}})
}

func (p *player) approach(me *view.Player, thing *view.Thing) {
	r := p.run
	offset := minus(scene.Millis(thing.Position), scene.Millis(me.Position))
	switch near := max(offset.X, -offset.X, offset.Y, -offset.Y, offset.Z, -offset.Z) < 1800; {
	case p.looks == 0:
		to := minus(scene.Millis(thing.Position), &pb.Millis{X: r.between(-1200, 1200), Z: r.between(-1200, 1200)})
		p.send(&pb.Input{Action: &pb.Input_Teleport{Teleport: &pb.Teleport{To: to}}})
	case near || p.looks < 0:
		p.send(&pb.Input{Action: &pb.Input_Walk{Walk: &pb.Walk{}}})
		grab := &pb.Grab{Hand: pb.Hand_HAND_RIGHT, Thing: uint32(thing.ID), SeenTick: r.view.Tick - 2, Position: offset}
		p.send(&pb.Input{Action: &pb.Input_Grab{Grab: grab}})
		p.wanted, p.grip, p.looks = 0, offset, r.between(20, 2*patience)
	}
}

// carry moves the hand round a square, which also turns a valve, and in the end throws.
func (p *player) carry(me *view.Player) {
	r := p.run
	if p.looks < 0 {
		throw := &pb.Millis{X: r.between(-8000, 8000), Y: r.between(0, 6000), Z: r.between(-8000, 8000)}
		p.send(&pb.Input{Action: &pb.Input_Release{Release: &pb.Release{Hand: pb.Hand_HAND_RIGHT, Velocity: throw}}})
		if me.Rides != 0 {
			p.send(&pb.Input{Action: &pb.Input_Teleport{Teleport: &pb.Teleport{To: scene.Millis(me.Position)}}})
		}
		return
	}
	if r.between(0, 30) == 0 {
		p.wander()
	}
	corners := [...]int32{300, 300, 0, -300, -300, -300, 0, 300}
	across, up := corners[p.looks%8], corners[(p.looks+2)%8]
	hold := &pb.Hold{
		Hand:     pb.Hand_HAND_RIGHT,
		Position: &pb.Millis{X: p.grip.GetX() + across, Y: max(p.grip.GetY(), handHeight) + up, Z: p.grip.GetZ() + across},
		Rotation: &pb.Turn{Y: across, Z: up, W: 4096},
	}
	p.send(&pb.Input{Action: &pb.Input_Hold{Hold: hold}})
}

// review adds a model or a note, or changes an item.
func (p *player) review() {
	r := p.run
	turn, half := &pb.Turn{X: r.between(-900, 900), Y: r.between(-4000, 4000), W: 2000}, &pb.Point{X: 50_000, Y: r.between(0, 50_000), Z: 20_000}
	if len(r.view.Items) < 12 {
		add := &pb.Add{Kind: pb.ItemKind_ITEM_KIND_MODEL, File: make([]byte, len(view.Digest{})), Half: half, Rotation: turn, ZUp: r.between(0, 1) == 0}
		if n := int32(len(r.view.Things)); n > 0 && r.between(0, 2) == 0 {
			add = &pb.Add{Kind: pb.ItemKind_ITEM_KIND_NOTE, At: &pb.Spot{Thing: uint32(r.view.Things[r.between(0, n-1)].ID), Point: half}, Rotation: turn}
		}
		p.send(&pb.Input{Action: &pb.Input_Add{Add: add}})
		return
	}
	some := func() uint32 { return uint32(r.view.Items[r.between(0, int32(len(r.view.Items)-1))].ID) }
	edits := []*pb.Edit{
		{Change: &pb.Edit_Turn{Turn: turn}}, {Change: &pb.Edit_SizeMm{SizeMm: uint32(r.between(100, 3000))}}, {Change: &pb.Edit_Pinned{}},
		{Change: &pb.Edit_Delete{Delete: true}}, {Change: &pb.Edit_GiveTo{GiveTo: 1}}, {Change: &pb.Edit_PutOn{PutOn: some()}}, {Change: &pb.Edit_Together{Together: true}},
		{Change: &pb.Edit_Apart{Apart: &pb.Parts{Parts: []*pb.ModelPart{{Centre: half, Half: half}, {Half: half}}}}},
	}
	edit := edits[r.between(0, int32(len(edits)-1))]
	edit.Thing = some()
	p.send(&pb.Input{Action: &pb.Input_Edit{Edit: edit}})
}

func (p *player) shoot(me *view.Player) {
	r := p.run
	target := &r.view.Players[r.between(0, int32(len(r.view.Players)-1))]
	aim := minus(scene.Millis(target.Position), scene.Millis(me.Position))
	aim.X += r.between(-500, 500)
	shot := &pb.Shoot{Hand: pb.Hand_HAND_LEFT, SeenTick: r.view.Tick - 4, Origin: &pb.Millis{Y: handHeight}, Direction: aim}
	p.send(&pb.Input{Action: &pb.Input_Shoot{Shoot: shot}})
}
