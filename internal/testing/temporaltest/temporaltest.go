// Package temporaltest gives a test a real Temporal server: the embedded one or, with
// the tag noembed, the development server of the temporal command on PATH. The tag
// spares the test the embedded one's minutes of compiling and seconds of linking.
//
// The package's TestMain should call pgtest.Main.
package temporaltest
