package gauge

import "math"

// vector has x to the picture's right, y down and z away from the camera, all in pixels.
type vector struct{ x, y, z float64 }

func (v vector) plus(w vector) vector        { return vector{v.x + w.x, v.y + w.y, v.z + w.z} }
func (v vector) minus(w vector) vector       { return v.plus(w.times(-1)) }
func (v vector) times(factor float64) vector { return vector{v.x * factor, v.y * factor, v.z * factor} }
func (v vector) dot(w vector) float64        { return v.x*w.x + v.y*w.y + v.z*w.z }
func (v vector) length() float64             { return math.Sqrt(v.dot(v)) }
func (v vector) unit() vector                { return v.times(1 / v.length()) }

func (v vector) cross(w vector) vector {
	return vector{v.y*w.z - v.z*w.y, v.z*w.x - v.x*w.z, v.x*w.y - v.y*w.x}
}

// flat is the vector as the camera sees it.
func (v vector) flat() Point { return complex(v.x, v.y) }

func degrees(radians float64) float64 { return radians * 180 / math.Pi }
