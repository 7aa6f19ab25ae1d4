package experiment

import (
	"fmt"
	"hash/fnv"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tandem-vr/tandem/internal/format/tomltree"
	"github.com/tandem-vr/tandem/internal/lab/condition"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
)

const maxParticipants, maxTrials = 8, 10_000

// Design is how a plan's conditions become trials, and what its participants are told and asked.
type Design struct {
	// Participants is how many make a group. With none, anyone in the room takes part, and the host starts each trial.
	Participants        int
	Seed                uint64
	Blocks, Repetitions int
	Practice            []Condition
	// Break is the least that lies between blocks.
	Break time.Duration
	// Consent and Instructions are pages.
	Consent, Instructions []string
	Questions             []Question
}

// Trial is a condition in its place. A practice trial's block is 0.
type Trial struct {
	Condition
	Block, Repetition int
	// Seed places the targets. It is the same for every group.
	Seed uint64
}

func readDesign(v *tomltree.Value, conditions []Condition) Design {
	d := Design{
		Participants: v.Get("participants").Whole(0, 1, maxParticipants), Seed: uint64(v.Get("seed").Whole(1, 0, math.MaxInt32)),
		Blocks: v.Get("blocks").Whole(1, 1, 100), Repetitions: v.Get("repetitions").Whole(1, 1, 100), Break: condition.Duration(v.Get("break"), 0),
		Consent: readPages(v.Get("consent")), Instructions: readPages(v.Get("instructions")), Questions: readQuestions(v.Get("question")),
	}
	for _, name := range v.Get("practice").List(maxConditions) {
		if i := slices.IndexFunc(conditions, func(c Condition) bool { return strings.EqualFold(c.Name, name.Text("")) }); i >= 0 {
			d.Practice = append(d.Practice, conditions[i])
		} else {
			name.Fail(fmt.Sprintf("there is no condition %.40q to practise", name.Text("")))
		}
	}
	for _, key := range [...]string{"consent", "instructions", "question", "break"} {
		if v.Get(key).Given() && d.Participants == 0 {
			v.Get(key).Fail(key + ` is shown to a study's participants; say how many make a group, as in "participants = 2"`)
		}
	}
	if v.Get("break").Given() && d.Blocks == 1 {
		v.Get("break").Fail("a break lies between blocks, and there is only one")
	}
	if count := d.Blocks * d.Repetitions * len(conditions); count > maxTrials {
		v.Get("repetitions").Fail(fmt.Sprintf("that makes %d trials for a group, and the most is %d", count, maxTrials))
	}
	return d
}

func readParameters(v *tomltree.Value) (all []*pb.Setting) {
	for _, field := range v.Fields(scene.MaxParameters) {
		value := 1000 * field.Number(0, -1e9, 1e9)
		if math.Abs(value-math.Round(value)) > 1e-6 {
			field.Fail(field.Key() + " is finer than a thousandth")
		}
		all = append(all, &pb.Setting{Name: field.Key(), Thousandths: int64(math.Round(value))})
	}
	return all
}

// Trials returns all of one group's. Each block takes the next row of the design, and repeats each condition on the spot.
func (p *Plan) Trials(row int) (trials []Trial) {
	add := func(c Condition, block, repetition int) {
		seed := fnv.New32a()
		fmt.Fprintln(seed, p.Seed, block, repetition, c.Name)
		trials = append(trials, Trial{c, block, repetition, uint64(seed.Sum32()) + 1})
	}
	for i, c := range p.Practice {
		add(c, 0, i+1)
	}
	for block := range p.Blocks {
		for _, c := range p.Order(row + block) {
			for repetition := range p.Repetitions {
				add(c, block+1, repetition+1)
			}
		}
	}
	return trials
}
