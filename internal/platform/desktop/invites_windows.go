package desktop

import (
	"os"

	"golang.org/x/sys/windows/registry"
)

// HandleInvites has the system open tandem:// and tandems:// with Tandem. The package has no installer, so each
// start from the desktop registers the program where it now is. An invite comes as an argument, so nothing comes on the channel.
func HandleInvites() <-chan string {
	program, err := os.Executable()
	if err != nil || !Launched() {
		return nil
	}
	for _, scheme := range []string{"tandem", "tandems"} {
		setForUser(scheme, "", "URL:Tandem invite")
		setForUser(scheme, "URL Protocol", "")
		// After the dashes, nothing in a web page's URL can pass for a flag or a command.
		setForUser(scheme+`\shell\open\command`, "", `"`+program+`" -- "%1"`)
	}
	return nil
}

// setForUser may be forbidden by a policy. The user can still paste an invite.
func setForUser(class, name, value string) {
	if key, _, err := registry.CreateKey(registry.CURRENT_USER, `Software\Classes\`+class, registry.SET_VALUE); err == nil {
		_, _ = key.SetStringValue(name, value), key.Close()
	}
}
