package cli

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/spf13/cobra"

	"github.com/tandem-vr/tandem/internal/format/motion"
	"github.com/tandem-vr/tandem/internal/format/netfile"
	"github.com/tandem-vr/tandem/internal/format/table"
	"github.com/tandem-vr/tandem/net/emulate"
)

// addLayoutFlags lets the user describe a kind of file.
func addLayoutFlags(cmd *cobra.Command, kind string, layout *table.Layout) {
	flags := cmd.Flags()
	flags.StringToStringVar(&layout.Columns, kind+"-columns", nil, "which of the "+kind+" file's columns is which, as `OURS=THEIRS`; theirs is a name or a number")
	flags.DurationVar(&layout.Interval, kind+"-interval", 0, "the time between the "+kind+" file's rows, in place of its own times")
	flags.StringSliceVar(&layout.Units, kind+"-unit", nil, "the `units` of the "+kind+" file's numbers that name none")
}

func addMotionFlags(cmd *cobra.Command, layout *motion.Layout) {
	addLayoutFlags(cmd, "motion", &layout.Layout)
	cmd.Flags().Func("motion-origin", "the point from which the motion file measures, in metres from the floor: a `height`, or x,y,z", func(text string) (err error) {
		layout.Origin, err = parseOrigin(text)
		return err
	})
}

func parseOrigin(text string) (*mgl32.Vec3, error) {
	parts := strings.Split(text, ",")
	if len(parts) == 1 {
		parts = []string{"0", text, "0"}
	}
	origin := new(mgl32.Vec3)
	for axis, part := range parts {
		metres, err := strconv.ParseFloat(strings.Trim(part, " m"), 32)
		if err != nil || len(parts) != len(origin) || math.IsNaN(metres) || math.Abs(metres) > 1e4 {
			return nil, errors.New("give metres with a decimal point, as a height such as 1.65 or as x,y,z")
		}
		origin[axis] = float32(metres)
	}
	return origin, nil
}

// loadMotion returns nil for an empty path.
func loadMotion(path string, layout motion.Layout) (*motion.Recording, error) {
	if path != "" {
		return table.Load(path, func(text string) (*motion.Recording, error) { return motion.Parse(text, layout) })
	} else if layout.Given() || layout.Origin != nil {
		return nil, errors.New("there is no motion file to describe; give --motion")
	}
	return nil, nil
}

// loadTrace returns nil for an empty path.
func loadTrace(path string, layout table.Layout) (emulate.Trace, error) {
	if path != "" {
		trace, err := table.Load(path, func(text string) (netfile.Trace, error) { return netfile.ParseTrace(text, layout) })
		return trace.Samples, err
	} else if layout.Given() {
		return nil, errors.New("there is no trace to describe; give --trace")
	}
	return nil, nil
}
