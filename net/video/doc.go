// Package video is the codec of shared screens and cameras. It has no clock, socket or goroutine.
//
// A [Picture] is a list of places, each of which shows a part of a patch, and a patch is a PNG or a JPEG that never
// changes. The next picture reuses the patches that are still good, so scrolling only moves places. Any picture can
// be sent as a change from any earlier one, without decoding either. A relay therefore gives each player
// the newest picture that their path has time for, and a newcomer the whole of it.
//
//	sharer:  picture, err := encoder.Encode(frame)
//	         client.SendPicture(picture)
//	viewer:  client.Watch("window", []video.Want{{Feed: feed, Height: 720}})
//	         changed, err := decoder.Draw(client.Picture(feed))
//
// [Picture.Since] and [Picture.Apply] take pictures from one process or worker to another. A browser
// can draw one by itself, with createImageBitmap for each patch and drawImage for each place.
package video
