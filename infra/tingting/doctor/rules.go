package doctor

import (
	"context"

	"github.com/tingting/tingting/shared/app"
)

func (r *Report) Rules(context.Context, *app.App) {}
