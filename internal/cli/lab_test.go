package cli

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func labFile(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func runLab(ctx context.Context, args ...string) (status int, stdout, stderr string) {
	var out, errs bytes.Buffer
	status = run(ctx, args, &out, &errs)
	return status, out.String(), errs.String()
}

func TestCheckTellsEachKindOfFileAndWhatItHolds(t *testing.T) {
	for want, path := range map[string]string{
		`"sites":["A","B","C"],"links":2,"one_way_ms":{"A":{"B":1.5,"C":3.5}`: labFile(t, "links.csv", "a;b;rtt_ms\nA;B;3,0\nB;C;4"),
		`"kind":"trace","samples":2,"lost":1,"duration_s":2`:                  labFile(t, "ping.txt", "icmp_seq=1 time=8 ms\nicmp_seq=3 time=9 ms"),
		`"kind":"world","title":"Mine"`:                                       labFile(t, "mine.toml", "version = 1\ntitle = \"Mine\"\n[[spawn]]\nat = [0, 0]"),
		`"orders":[["a","b"],["b","a"]]`:                                      labFile(t, "study.toml", "version = 1\n[[condition]]\nname = \"a\"\n[[condition]]\nname = \"b\""),
	} {
		if status, stdout, stderr := runLab(t.Context(), "check", path); status != exitDone || !strings.Contains(stdout, want) {
			t.Errorf("%s: status %d, %s%s", filepath.Base(path), status, stdout, stderr)
		}
	}
}

func TestCheckReadsAFileAsTheUserDescribesIt(t *testing.T) {
	path := labFile(t, "log.txt", "sent(ms) delay(ms)\n1000 31\n1050 22")
	if status, _, stderr := runLab(t.Context(), "check", path); status != exitUsage || !strings.Contains(stderr, `"sent(ms)", "delay(ms)"`) || !strings.Contains(stderr, "--trace-columns") {
		t.Errorf("status %d, %s", status, stderr)
	}
	if _, stdout, stderr := runLab(t.Context(), "check", path, "--trace-columns", "t=sent,rtt=delay"); !strings.Contains(stdout, `"duration_s":0.05,"one_way_ms":{"min":11,`) {
		t.Error(stdout, stderr)
	}
}

func TestTheLabsCommandsRefuseBadUsageBeforeTheyRun(t *testing.T) {
	bad, out := labFile(t, "bad.csv", "a,b,rtt_ms\nA,B,-1"), t.TempDir()
	for want, args := range map[string][]string{
		"bad.csv: line 2":         {"check", bad},
		"no kind of file":         {"check", "--as", "poem", bad},
		"is negative":             {"continent", "--topology", bad},
		"give HOST:PORT":          {"continent", "--listen", "127.0.0.1:65535"},
		"from 20ms to 250ms":      {"continent", "--delay", "5s"},
		`no model "psychic"`:      {"measure", "--out", out, "--model", "synchronous,psychic"},
		"18ms/2ms for up":         {"measure", "--out", out, "--last-hop", "1ms/2ms/3ms"},
		"datagram or websocket":   {"measure", "--out", out, "--transport", "udp"},
		"a rising range":          {"measure", "--out", out, "--last-hop", "5ms..1ms"},
		"--players is 0":          {"measure", "--out", out, "--players", "0"},
		"the loss is 50 %":        {"measure", "--out", out, "--loss", "50"},
		"--motion-columns":        {"measure", "--out", out, "--motion", bad},
		"give --trace":            {"measure", "--out", out, "--trace-unit", "ms"},
		"or as x,y,z":             {"check", bad, "--motion-origin", "1,65"},
		"no effect under total":   {"measure", "--out", out, "--model", "total", "--delay", "100ms"},
		"needs the model pred":    {"measure", "--out", out, "--sweep", "threshold_mm=10,20"},
		`no setting "threshold"`:  {"measure", "--out", out, "--set", "threshold=10"},
		"both set and swept":      {"measure", "--out", out, "--jitter", "1ms", "--sweep", "jitter=2ms"},
		"have no owners":          {"measure", "--out", out, "--world", "arena", "--model", "eventual"},
		"has its own world":       {"measure", "--out", out, "--world", "park", "tandem://127.0.0.1:0/main"},
		"nobody is in that seat":  {"experiment", labFile(t, "e.toml", "version = 1\n[[condition]]\nname = 'a'\n[[condition.player]]\nseat = 3"), "--out", out},
		"cannot write":            {"measure", "--out", bad},
		"--duration is 0s":        {"bots", "127.0.0.1:0", "--players", "1", "--duration", "0s"},
		"invite":                  {"bots", "not an invite", "--players", "1", "--duration", "1s"},
		"bad.csv: line 1":         {"experiment", bad, "--out", out},
		"there is no world \"x\"": {"measure", "--out", out, "--world", "x"},
	} {
		if status, stdout, stderr := runLab(t.Context(), args...); status != exitUsage || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("%v: status %d, %s%s", args, status, stdout, stderr)
		}
	}
}

func TestBotsPlayOnAContinentAndLeaveTheRelaysTimesEmpty(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	args := []string{"continent", "--listen", "127.0.0.1:0", "--bots", "1", "--topology", labFile(t, "links.csv", "a,b,one_way_ms\nWest US,Zürich,3")}
	printed, stdout := io.Pipe()
	exited := make(chan int)
	go func() {
		status := run(ctx, args, stdout, t.Output())
		_ = stdout.Close()
		exited <- status
	}()
	var lines []string
	for scanner := bufio.NewScanner(printed); len(lines) < 3 && scanner.Scan(); {
		lines = append(lines, scanner.Text())
	}
	if len(lines) != 3 || !strings.HasPrefix(lines[0], "West US tandem://") || lines[2] != "ready" {
		t.Fatal(lines)
	}
	out := t.TempDir()
	status, table, stderr := runLab(ctx, "bots", strings.TrimPrefix(lines[1], "Zürich "), "--players", "2", "--duration", "1s", "--out", out)
	events, _ := os.ReadFile(filepath.Join(out, "events.csv"))
	if status != exitDone || !strings.Contains(table, "synchronous") || !strings.Contains(string(events), ",pose,Robin,Zürich,Wren,Zürich,") || !strings.Contains(string(events), ",,,") {
		t.Errorf("status %d, %s%s%.300s", status, table, stderr, events)
	}
	if interrupt(); <-exited != exitDone {
		t.Error("the continent did not stop cleanly")
	}
}
