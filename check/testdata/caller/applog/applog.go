// Package applog has an initialiser that does damage if it runs twice.
package applog

import "os"

// Log is emptied each time that the program starts.
var Log, _ = os.Create("app.log")
