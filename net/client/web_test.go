package client

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/tandem-vr/tandem/net/internal/invite"
)

func TestAProxysAnswerInPlaceOfAStageIsNamedAndItsOutagePasses(t *testing.T) {
	for status, body := range map[int]string{http.StatusBadGateway: "<h1>Bad Gateway</h1>", http.StatusForbidden: "{}"} {
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, status) }))
		_, failure := Lobby{}.fetchStage(t.Context(), invite.Invite{}, proxy.Listener.Addr().String())
		if proxy.Close(); failure == nil || !strings.Contains(failure.Sentence, "status "+strconv.Itoa(status)) || failure.passing != (status == http.StatusBadGateway) {
			t.Errorf("status %d: %#v", status, failure)
		}
	}
}
