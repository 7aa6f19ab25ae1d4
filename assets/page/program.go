package page

import "io/fs"

// program returns a folder that holds programFile and runtimeFile. It is called
// once, when a browser first asks for either, and may take its time.
func program() (fs.FS, error) {
	return nil, fs.ErrNotExist
}
