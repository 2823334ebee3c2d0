// Package docs holds the manual. Its tests compile the manual's Go code, run the tutorial,
// and follow the links and names.
package docs
