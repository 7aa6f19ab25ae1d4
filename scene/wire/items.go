package wire

import (
	"encoding/binary"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// firstNameless numbers the first of a view's instances that have no id.
const firstNameless = 1 << 31

func encodeInstance(in *view.Instance) *pb.Instance {
	out := &pb.Instance{
		Id: in.ID, Pose: EncodePose(in.Pose), Scale: encodeVector(in.Scale),
		Colour: encodeColour(in.Colour), Accent: encodeColour(in.Accent),
		Mesh: uint32(in.Mesh), Finish: uint32(in.Finish), Shadow: in.Shadow, Floor: in.Floor,
	}
	for _, p := range in.Points {
		out.PointUnit = max(out.PointUnit, max(mgl32.Abs(p[0]), mgl32.Abs(p[1]), mgl32.Abs(p[2]), 1e-6)/math.MaxInt16)
	}
	for _, p := range in.Points {
		for _, x := range p {
			out.Points = binary.LittleEndian.AppendUint16(out.Points, uint16(int16(math.Round(float64(x/out.PointUnit)))))
		}
	}
	return out
}

func (c *checker) instance(in *pb.Instance, stage *view.Stage) view.Instance {
	out := view.Instance{
		ID: in.GetId(), Pose: c.pose(in.GetPose()), Scale: c.vector(in.GetScale()),
		Colour: decodeColour(in.GetColour()), Accent: decodeColour(in.GetAccent()),
		Mesh: view.MeshID(in.GetMesh()), Finish: view.Finish(c.choice(in.GetFinish(), uint8(view.Spotted), "a finish")),
		Shadow: in.GetShadow(), Floor: c.number(in.GetFloor()),
	}
	if out.ID >= firstNameless {
		out.ID = 0
	}
	c.require(uint64(in.GetMesh()) < uint64(len(stage.Meshes)), "an instance's mesh")
	points := in.GetPoints()
	if len(points) == 0 || c.err != nil {
		return out
	}
	c.require(len(points) == 6*len(stage.Meshes[out.Mesh].Vertices), "the number of an instance's points")
	out.Points = make([]mgl32.Vec3, len(points)/6)
	for i := range 3 * len(out.Points) {
		out.Points[i/3][i%3] = c.number(float32(int16(binary.LittleEndian.Uint16(points[2*i:]))) * in.GetPointUnit())
	}
	return out
}

func encodePlayer(p *view.Player) *pb.Player {
	out := &pb.Player{
		Id: uint32(p.ID), Name: p.Name, Site: p.Site, Colour: encodeColour(p.Colour),
		Position: encodeVector(p.Position), Heading: p.Heading, Away: p.Away, Speaking: p.Speaking, Recording: p.Recording, Consents: p.Consents, Camera: uint32(p.Camera), Shares: uint32(p.Shares),
		LeftHolds: uint32(p.Holds[view.Left]), RightHolds: uint32(p.Holds[view.Right]), Rides: uint32(p.Rides), Seated: p.Seated, Steers: p.Steers,
	}
	out.Loudness, out.Presenting = p.Loudness, p.Presenting
	encodeLooks(out, p)
	if p.Region != (view.Region{}) {
		out.Region = &pb.Region{Centre: encodeVector(p.Region.Centre), Radius: p.Region.Radius, Strength: p.Region.Strength}
	}
	if p.Posed {
		out.Rig = &pb.Rig{Head: EncodePose(p.Rig.Head), Left: encodeHand(p.Rig.Hands[view.Left]), Right: encodeHand(p.Rig.Hands[view.Right])}
	}
	return out
}

func (c *checker) player(in *pb.Player) view.Player {
	region := in.GetRegion()
	p := view.Player{
		ID: view.PlayerID(in.GetId()), Name: in.GetName(), Site: in.GetSite(), Colour: decodeColour(in.GetColour()),
		Position: c.vector(in.GetPosition()), Heading: c.number(in.GetHeading()), Away: in.GetAway(), Speaking: in.GetSpeaking(),
		Recording: in.GetRecording(), Consents: in.GetConsents(), Camera: view.Camera(min(in.GetCamera(), uint32(view.CameraAsFace))), Shares: view.ThingID(in.GetShares()), Seated: in.GetSeated(), Steers: in.GetSteers(),
		Holds: [2]view.ThingID{view.ThingID(in.GetLeftHolds()), view.ThingID(in.GetRightHolds())}, Rides: view.ThingID(in.GetRides()),
		Region: view.Region{Centre: c.vector(region.GetCentre()), Radius: c.number(region.GetRadius()), Strength: c.number(region.GetStrength())},
	}
	p.Loudness, p.Presenting = c.number(in.GetLoudness()), in.GetPresenting()
	decodeLooks(&p, in)
	if rig := in.GetRig(); rig != nil {
		p.Posed, p.Rig = true, view.Rig{Head: c.pose(rig.GetHead()), Hands: [2]view.Hand{c.hand(rig.GetLeft()), c.hand(rig.GetRight())}}
	}
	return p
}

func encodeHand(h view.Hand) *pb.RigHand {
	return &pb.RigHand{Pose: EncodePose(h.Pose), Tracked: h.Tracked, Shape: uint32(h.Shape)}
}

func (c *checker) hand(h *pb.RigHand) view.Hand {
	return view.Hand{Pose: c.pose(h.GetPose()), Tracked: h.GetTracked(), Shape: view.Shape(c.choice(h.GetShape(), uint8(view.Wave), "a hand's shape"))}
}

func encodeThing(t *view.Thing) *pb.Thing {
	return &pb.Thing{
		Id: uint32(t.ID), Name: t.Name, Title: t.Title, Hint: t.Hint, Radius: t.Radius, Reach: t.Reach, Full: t.Full, TakeWithin: t.TakeWithin,
		Position: encodeVector(t.Position), Velocity: encodeVector(t.Velocity), Holders: convertIDs[uint32](t.Holders),
	}
}

func (c *checker) thing(in *pb.Thing) view.Thing {
	return view.Thing{
		ID: view.ThingID(in.GetId()), Name: in.GetName(), Title: in.GetTitle(), Hint: in.GetHint(), Radius: c.number(in.GetRadius()), Reach: c.number(in.GetReach()),
		Position: c.vector(in.GetPosition()), Velocity: c.vector(in.GetVelocity()), Holders: convertIDs[view.PlayerID](in.GetHolders()),
		Full: in.GetFull(), TakeWithin: c.number(in.GetTakeWithin()),
	}
}

func convertIDs[To, From ~uint32](ids []From) (out []To) {
	for _, id := range ids {
		out = append(out, To(id))
	}
	return out
}
