// Command browser is the part of Tandem that runs in a browser, as WebAssembly in
// a worker of the page in assets/page.
package main

func main() {}
