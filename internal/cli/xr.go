package cli

import (
	"fmt"
	"net/url"

	"github.com/spf13/cobra"

	"github.com/tandem-vr/tandem/internal/vr/headset"
	"github.com/tandem-vr/tandem/internal/vr/xr"
)

func newXRCommand() *cobra.Command {
	var o xr.Options
	cmd := &cobra.Command{
		Use:   "xr",
		Short: "Connect a headset to the running app through OpenXR",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if u, err := url.Parse(o.Bridge); err != nil || u.Host == "" || u.Scheme != "ws" && u.Scheme != "wss" {
				return usageError{fmt.Errorf("--bridge %q is not a URL like %s", o.Bridge, cmd.Flag("bridge").DefValue)}
			}
			o.Say = func(sentence string) { fmt.Fprintln(cmd.ErrOrStderr(), "tandem:", sentence) }
			return xr.Run(cmd.Context(), o)
		},
	}
	cmd.Flags().StringVar(&o.Bridge, "bridge", "ws://"+headset.LocalAddress+"/bridge", "the app's bridge socket")
	cmd.Flags().BoolVar(&o.InputOnly, "input-only", false, "use the headset's poses, buttons and haptics, and draw nothing in it")
	cmd.Flags().StringVar(&o.Loader, "loader", "", "the OpenXR loader's file, if not the system's, or none")
	return cmd
}
