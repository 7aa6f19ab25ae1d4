// Package model is the table of the ways in which a room keeps its players'
// worlds alike. docs/models.md explains each.
//
//	if model.Named(status.Model).Delayed() {
//		fmt.Println("everything is presented after", status.Delay)
//	}
package model

import (
	"fmt"
	"slices"
	"strings"
)

// The models' names, as flags, files and messages spell them.
const (
	Synchronous = "synchronous"
	RelayHeld   = "relay-held"
	Total       = "total"
	Eventual    = "eventual"
	Predicted   = "predicted"
)

// Party is one of those who handle an input on its way.
type Party uint8

// The parties. A player's Relay is the one that they are connected to.
const (
	Client Party = iota
	Relay
	Arbiter
	Nobody
)

// Model is one row of the table.
type Model struct {
	Name string
	// Stamps is who gives an input its time: its sender, or else whoever it arrives at.
	Stamps Party
	// Holds is who keeps what was sent until the room's delay has passed.
	Holds Party
	// Owned is true if each body has an owner, who simulates it and sends updates.
	Owned bool
	// Predicts is true if an owner sends when the others' guess has strayed, and not at a fixed rate.
	Predicts bool
	// Turns is true if the room's conditions can make each move wait for acknowledgements.
	Turns bool
}

var table = []Model{
	{Name: Synchronous, Stamps: Client, Holds: Client},
	{Name: RelayHeld, Stamps: Relay, Holds: Relay},
	{Name: Total, Stamps: Arbiter, Holds: Nobody, Turns: true},
	{Name: Eventual, Stamps: Arbiter, Holds: Nobody, Owned: true},
	{Name: Predicted, Stamps: Arbiter, Holds: Nobody, Owned: true, Predicts: true},
}

// Names lists the models, the default first.
func Names() (names []string) {
	for _, m := range table {
		names = append(names, m.Name)
	}
	return names
}

// Named returns a model's row. An empty or unknown name gives the default's.
func Named(name string) Model {
	return table[max(0, slices.IndexFunc(table, func(m Model) bool { return m.Name == name }))]
}

// Check refuses a name that is neither empty nor a model's.
func Check(name string) error {
	if name != "" && Named(name).Name != name {
		return fmt.Errorf("there is no model %.40q; choose %s", name, strings.Join(Names(), ", "))
	}
	return nil
}

// Delayed says whether the room's delay has any part in the model.
func (m Model) Delayed() bool { return m.Holds != Nobody }
