package desktop

import (
	"github.com/ebitengine/purego"
	"github.com/ebitengine/purego/objc"
)

// These are Apple's four-character codes kInternetEventClass, which kAEGetURL equals, and keyDirectObject.
const getURL, directObject uint32 = 0x4755524c, 0x2d2d2d2d

// HandleInvites has the system open tandem:// and tandems:// with Tandem. The bundle's Info.plist claims them, and macOS
// then sends each as an Apple event, which comes on the channel. Call it on the main thread, before the window opens.
func HandleInvites() <-chan string {
	if _, err := purego.Dlopen("/System/Library/Frameworks/Foundation.framework/Foundation", purego.RTLD_LAZY|purego.RTLD_GLOBAL); err != nil {
		return nil
	}
	invites, handle := make(chan string, 1), objc.RegisterName("handleEvent:withReplyEvent:")
	class, err := objc.RegisterClass("TandemInviteHandler", objc.GetClass("NSObject"), nil, nil, []objc.MethodDef{{
		Cmd: handle,
		Fn: func(_ objc.ID, _ objc.SEL, event, _ objc.ID) {
			url := event.Send(objc.RegisterName("paramDescriptorForKeyword:"), directObject).Send(objc.RegisterName("stringValue"))
			select {
			case invites <- objc.Send[string](url, objc.RegisterName("UTF8String")):
			default:
			}
		},
	}})
	if err != nil {
		return nil
	}
	manager := objc.ID(objc.GetClass("NSAppleEventManager")).Send(objc.RegisterName("sharedAppleEventManager"))
	manager.Send(objc.RegisterName("setEventHandler:andSelector:forEventClass:andEventID:"), objc.ID(class).Send(objc.RegisterName("new")), handle, getURL, getURL)
	return invites
}
