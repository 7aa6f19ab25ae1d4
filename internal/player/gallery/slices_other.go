//go:build !js

package gallery

func awaitBrowser() {}
