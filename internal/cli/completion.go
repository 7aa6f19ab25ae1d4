package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tandem-vr/tandem/net/model"
	"github.com/tandem-vr/tandem/scene"
)

// flagChoices are the words that a shell offers after a flag, whichever command has it.
var flagChoices = map[string][]string{
	"world": scene.Builtin(),
	"model": model.Names(),
	"delay": {"65ms", "auto"},
	"as":    {"topology", "trace", "motion", "world"},
}

func completeFlags(cmd *cobra.Command) {
	for flag, choices := range flagChoices {
		// It fails only for a command without that flag.
		_ = cmd.RegisterFlagCompletionFunc(flag, func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
			matches := slices.DeleteFunc(slices.Clone(choices), func(choice string) bool { return !strings.HasPrefix(choice, typed) })
			if flag == "world" && len(matches) == 0 {
				return []string{"toml"}, cobra.ShellCompDirectiveFilterFileExt
			}
			return matches, cobra.ShellCompDirectiveNoFileComp
		})
	}
}
