// Package released has only tests. They open what release 0.2 stored, whose files are never made again.
package released
