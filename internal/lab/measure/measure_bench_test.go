package measure

import (
	"testing"
	"time"
)

// BenchmarkContinent is "tandem measure" for one model, so that the whole path can be profiled. Give -benchtime 1x.
func BenchmarkContinent(b *testing.B) {
	config := Default()
	config.Models, config.Duration = config.Models[:1], 10*time.Second
	result, err := Run(b.Context(), config)
	if err != nil {
		b.Fatal(err)
	}
	s := result.Summaries()[0]
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(s.Latency.P50), "ms-latency-p50")
	b.ReportMetric(float64(s.Latency.P99), "ms-latency-p99")
	b.ReportMetric(float64(s.Skew.P99), "ms-skew-p99")
	b.ReportMetric(float64(100*s.LateFraction), "%late")
}
