package vietqr

import "github.com/skip2/go-qrcode"

// PNG draws a payload as a QR code.
func PNG(payload string) ([]byte, error) {
	const pixelsPerModule = -12 // a negative size keeps every module whole
	return qrcode.Encode(payload, qrcode.Medium, pixelsPerModule)
}
