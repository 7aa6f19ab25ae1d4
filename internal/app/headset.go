package app

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/platform/desktop"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/vr/headset"
	"github.com/tandem-vr/tandem/internal/vr/xr"
)

const adbPatience = 20 * time.Second

// link is how far the user has got with connecting a headset. It lasts from room to room.
type link struct {
	route   int
	pairing headset.Pairing
	// socket is the URL of the bridge on loopback, once it is open.
	socket        string
	child         *xr.Child
	reversing     *task[string]
	problem, news string
}

func (m *menu) drawHeadset(in *ui.Rect) {
	c, l := m.ui, &m.app.link
	section(c, in, "Connect a headset", "The headset becomes this player, and this window mirrors what it sees.")
	if !m.can.act {
		callout(c, in, "An observer has no body for a headset to work. Join the room as a player first.", palette.Blue)
		return
	}
	if c.Segments("route", in.Row(36, 14), []string{"Its browser, by Wi-Fi", "Its browser, by USB", "PC VR (OpenXR)"}, &l.route) {
		l.problem, l.news = "", ""
	}
	l.collect()
	switch status := m.app.headset.Status(); {
	case status.Driving:
		callout(c, in, "A headset is connected, and has the controls.", palette.Accent)
	case status.Connected:
		callout(c, in, "A headset is connected. Put it on and enter VR.", palette.Accent)
	case l.news != "":
		callout(c, in, l.news, palette.Accent)
	}
	callout(c, in, l.problem, palette.Bad)
	[...]func(*ui.Rect){m.drawWiFi, m.drawUSB, m.drawOpenXR}[l.route](in)
}

// collect reports on adb, once it has ended.
func (l *link) collect() {
	if !l.reversing.finished() {
		return
	}
	if l.news = l.reversing.result; l.reversing.err != nil {
		l.problem = panel.Sentence(l.reversing.err)
	}
	l.reversing = nil
}

func numbered(c *ui.Context, in *ui.Rect, number int, fill func(in *ui.Rect)) {
	text := *in
	mark := ui.Pt(text.CutLeft(34).X+11, in.Y+10)
	c.Disc(mark, 11, palette.Raised)
	c.Text(ui.Around(mark, 22, 22), fmt.Sprint(number), ui.Strong.Sized(12).Centred())
	fill(&text)
	in.CutTop(text.Y - in.Y + 12)
}

func (m *menu) drawWiFi(in *ui.Rect) {
	c, l := m.ui, &m.app.link
	if len(l.pairing.URLs) == 0 {
		c.Paragraph(in, "For a Quest on the same network as this computer. Until you press this, Tandem lets no other device work your player.", ui.Body)
		in.CutTop(12)
		if row := in.Row(40, 0); c.Button(row.CutLeft(230), "Show the address and code", ui.Primary) {
			var err error
			if l.pairing, err = m.app.headset.Pair(headset.NetworkAddress); err != nil {
				// Another Tandem has the usual port.
				l.pairing, err = m.app.headset.Pair(":0")
			}
			if err != nil {
				l.problem = panel.Sentence(err)
			}
		}
		return
	}
	numbered(c, in, 1, func(in *ui.Rect) {
		c.Paragraph(in, "In the headset's browser, go to", ui.Body)
		c.Text(in.CutTop(42), l.pairing.URLs[0], ui.Title.Sized(27).In(palette.Accent))
		if others := l.pairing.URLs[1:]; len(others) > 0 {
			c.Paragraph(in, "or "+strings.Join(others, ", "), ui.Small)
		}
	})
	numbered(c, in, 2, func(in *ui.Rect) {
		c.Paragraph(in, "It warns, once, that the connection is not private. Choose Advanced, then Proceed.", ui.Body)
		c.Paragraph(in, "VR needs HTTPS, and this computer signs its own certificate, which no browser knows. The connection is still encrypted.", ui.Small)
	})
	numbered(c, in, 3, func(in *ui.Rect) {
		c.Paragraph(in, "Type this pairing code, and press Enter VR.", ui.Body)
		code := l.pairing.Code
		c.Text(in.CutTop(46), code[:len(code)/2]+" "+code[len(code)/2:], ui.Title.Sized(34).In(palette.Accent))
	})
}

// serveBridge opens the bridge socket that the command line asked for.
func (a *app) serveBridge() (err error) {
	if a.options.Bridge == "" {
		return nil
	}
	l := &a.link
	switch l.socket, l.pairing, err = a.headset.Open(a.options.Bridge); {
	case l.socket != "":
		slog.Info("the bridge is open", "url", l.socket)
	case err == nil:
		slog.Info("the bridge is open", "page", l.pairing.URLs[0], "code", l.pairing.Code)
	}
	return err
}

// openSocket makes sure that the bridge is listening on loopback, and returns its port.
func (a *app) openSocket() (port string, ok bool) {
	l := &a.link
	if l.socket == "" {
		var err error
		if l.socket, err = a.headset.Listen(headset.LocalAddress); err != nil {
			// Another Tandem has the usual port.
			l.socket, err = a.headset.Listen("127.0.0.1:0")
		}
		if err != nil {
			l.problem = panel.Sentence(err)
			return "", false
		}
	}
	_, port, _ = net.SplitHostPort(strings.TrimSuffix(strings.TrimPrefix(l.socket, "ws://"), "/bridge"))
	return port, true
}

func (m *menu) drawUSB(in *ui.Rect) {
	c, l := m.ui, &m.app.link
	if l.socket == "" && l.problem != "" {
		return
	}
	port, ok := m.app.openSocket()
	if !ok {
		return
	}
	numbered(c, in, 1, func(in *ui.Rect) {
		c.Paragraph(in, "Plug in the headset, with its developer mode on, and run this on this computer:", ui.Body)
		in.CutTop(6)
		m.drawCopyable(in, fmt.Sprintf("adb reverse tcp:%s tcp:%s", port, port), "Copy the command", ui.Plain)
		if c.Button(ui.Rect{X: in.Right() - 150, Y: in.Y - 46, W: 150, H: 38}, "Run it for me", ui.Primary) && l.reversing == nil {
			l.problem, l.news = "", ""
			l.reversing = start(m.app.ctx, func(ctx context.Context) (string, error) { return reverse(ctx, port) })
		}
	})
	numbered(c, in, 2, func(in *ui.Rect) {
		c.Paragraph(in, "In the headset's browser, go here and press Enter VR. There is no warning and no code.", ui.Body)
		c.Text(in.CutTop(42), "http://localhost:"+port, ui.Title.Sized(27).In(palette.Accent))
	})
}

func reverse(ctx context.Context, port string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, adbPatience)
	defer cancel()
	cmd := exec.CommandContext(ctx, desktop.ADB(), "reverse", "tcp:"+port, "tcp:"+port)
	// adb leaves a server behind, which may keep the pipe open.
	cmd.WaitDelay = time.Second
	switch said, err := cmd.CombinedOutput(); {
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("this computer has no adb. It comes with Android's platform tools")
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		said = bytes.TrimSpace(said)
		return "", fmt.Errorf("that did not work (%w): %s", err, said[bytes.LastIndexByte(said, '\n')+1:])
	}
	return "The headset can now reach this computer over USB.", nil
}

func (m *menu) drawOpenXR(in *ui.Rect) {
	c, l := m.ui, &m.app.link
	if runtime.GOOS == "darwin" {
		callout(c, in, "macOS has no OpenXR runtime. Use the headset's browser.", palette.Blue)
		return
	}
	numbered(c, in, 1, func(in *ui.Rect) {
		c.Paragraph(in, "Connect the headset to this computer with Quest Link, SteamVR, Virtual Desktop or WiVRn, and make that the active OpenXR runtime.", ui.Body)
	})
	numbered(c, in, 2, func(in *ui.Rect) {
		c.Paragraph(in, "Start tandem xr, which draws both eyes.", ui.Body)
		in.CutTop(8)
		row, words, running := in.Row(40, 10), "", false
		if l.child != nil {
			words, running = l.child.Status()
		}
		switch {
		case running:
			if c.NamedButton("xr", row.CutLeft(170), "Stop VR", ui.Danger) {
				m.app.stopXR()
			}
			c.Paragraph(in, words, ui.Body.In(palette.Accent))
		case c.NamedButton("xr", row.CutLeft(170), "Start VR", ui.Primary):
			m.app.startXR()
		case words != "":
			callout(c, in, words, palette.Warn)
		}
	})
}

func (a *app) startXR() {
	l := &a.link
	a.stopXR()
	l.problem, l.news = "", ""
	if _, ok := a.openSocket(); ok {
		var err error
		if l.child, err = xr.Start(a.ctx, l.socket); err != nil {
			l.problem = panel.Sentence(err)
		}
	}
}

func (a *app) stopXR() {
	if child := a.link.child; child != nil {
		a.link.child = nil
		a.later(child.Close)
	}
}
