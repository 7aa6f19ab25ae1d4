package assets

import _ "embed" // for go:embed

// Topology is the default continent as CSV: eight sites in the United States and
// the one-way delays of their 18 links, as measured by Wu, Fremin, Lei and Hsu
// (Johns Hopkins Distributed Systems and Networks lab, 2022).
//
//go:embed topology.csv
var Topology string
