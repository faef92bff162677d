package fit

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/mobilestorm/mobilestorm/facedetect/attributes/internal/gauge"
)

// example is features and their answer, which is 0 or 1.
type example struct {
	features []float64
	answer   float64
}

// logistic fits a classifier that cares equally for both answers, however many examples each has.
// penalty is for the squares of the weights, taken on features of equal spread.
func logistic(examples []example, penalty float64) (gauge.Classifier, error) {
	var counts [2]float64
	for _, e := range examples {
		counts[int(e.answer)]++
	}
	if counts[0] == 0 || counts[1] == 0 {
		return gauge.Classifier{}, fmt.Errorf("there are %v examples of no and %v of yes, and both are needed", counts[0], counts[1])
	}
	means, spreads := moments(examples)
	// Each row is a one, for the bias, and an example's features on a common scale.
	size := 1 + len(means)
	rows, weighted := mat.NewDense(len(examples), size, nil), mat.NewDense(len(examples), size, nil)
	for i, e := range examples {
		row := rows.RawRowView(i)
		row[0] = 1
		floats.Div(floats.SubTo(row[1:], e.features, means), spreads)
	}

	// Newton's method.
	const mostSteps, settled = 30, 1e-3
	x := make([]float64, size)
	for range mostSteps {
		slope := floats.ScaleTo(make([]float64, size), penalty, x)
		for i, e := range examples {
			row, share := rows.RawRowView(i), 1/(2*counts[int(e.answer)])
			chance := gauge.Chance(floats.Dot(x, row))
			floats.AddScaled(slope, share*(chance-e.answer), row)
			floats.ScaleTo(weighted.RawRowView(i), math.Sqrt(share*chance*(1-chance)), row)
		}
		var curvature mat.SymDense
		curvature.SymOuterK(1, weighted.T())
		for i := range size {
			curvature.SetSym(i, i, curvature.At(i, i)+penalty)
		}
		var step mat.VecDense
		if err := step.SolveVec(&curvature, mat.NewVecDense(size, slope)); err != nil {
			return gauge.Classifier{}, err
		}
		floats.Sub(x, step.RawVector().Data)
		if step.Norm(2) < settled {
			weights := floats.DivTo(x[1:], x[1:], spreads)
			return gauge.Classifier{Bias: x[0] - floats.Dot(weights, means), Weights: weights}, nil
		}
	}
	return gauge.Classifier{}, errors.New("the weights did not settle")
}

func moments(examples []example) (means, spreads []float64) {
	column := make([]float64, len(examples))
	for feature := range examples[0].features {
		for i, e := range examples {
			column[i] = e.features[feature]
		}
		mean, spread := stat.MeanStdDev(column, nil)
		means, spreads = append(means, mean), append(spreads, spread+1e-6)
	}
	return means, spreads
}
