package orderline

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tingting/tingting/shared/base/fault"
)

func TestACommandWithOneReadingIsUnderstood(t *testing.T) {
	t.Parallel()
	for typed, want := range map[string]Reading{
		"500k Chị Mai": {500_000, "Chị Mai"}, "500K": {500_000, ""}, "500 k chị Mai": {500_000, "chị Mai"}, "1tr5 áo dài": {1_500_000, "áo dài"},
		"1.500.000đ Mai": {1_500_000, "Mai"}, "150 000 đ Mai": {150_000, "Mai"}, "15 000 000 Mai": {15_000_000, "Mai"}, "2 triệu Mai": {2_000_000, "Mai"},
		"1,5tr: Mai": {1_500_000, "Mai"}, "350k 2 áo": {350_000, "2 áo"}, "350k 10 cái": {350_000, "10 cái"}, "350k hai áo": {350_000, "hai áo"},
		"1tr, 2 áo": {1_000_000, "2 áo"}, "1tr, hai áo": {1_000_000, "hai áo"}, "1tr5 hai áo": {1_500_000, "hai áo"}, "1tr Hải": {1_000_000, "Hải"},
		"1tr Linh": {1_000_000, "Linh"}, "500k 0901234567": {500_000, "0901234567"}, "150000 2 áo": {150_000, "2 áo"}, "150000 0901234567": {150_000, "0901234567"},
		"500k, cọc 200k": {500_000, "cọc 200k"}, "500k áo + quần": {500_000, "áo + quần"}, "500k 090-123-4567": {500_000, "090-123-4567"}, "500k đồng hồ": {500_000, "đồng hồ"}, "500 nghìn đồng chị Mai": {500_000, "chị Mai"},
		"150000 2m vải": {150_000, "2m vải"}, "500000000 nhà": {500_000_000, "nhà"}, "500k , áo": {500_000, "áo"},
		"900k vải 4m5": {900_000, "vải 4m5"}, "200k, cọc đơn 2tr": {200_000, "cọc đơn 2tr"},
	} {
		if got, err := Read(typed); err != nil || len(got) != 1 || got[0] != want {
			t.Errorf("%q gave %v, %v; want %v", typed, got, err, want)
		}
	}
}

func TestADoubtfulCommandIsAskedAboutWithWhatItMayMean(t *testing.T) {
	t.Parallel()
	for typed, want := range map[string]string{
		"0901234567 chị Mai":    "phone []",
		"090 123 4567 chị Mai":  "phone []",
		"901234567 chị Mai":     "phone []",
		"84 901 234 567 Mai":    "phone []",
		"+84901234567 Mai 500k": "phone [500.000đ, +84901234567 Mai]",
		"2 500k áo":             "ambiguous [2.500.000đ, áo 500.000đ, 2 áo]",
		"2 500 000 áo":          "ambiguous [2.500.000đ, áo 500.000đ, 2 áo]",
		"2 áo 500k":             "ambiguous [500.000đ, 2 áo]",
		"2 đồng hồ 500k":        "ambiguous [500.000đ, 2 đồng hồ]",
		"2m vải 300k":           "ambiguous [2.000.000đ, vải 300k 300.000đ, 2m vải]",
		"10000 tờ rơi 900k":     "ambiguous [10.000đ, tờ rơi 900k 900.000đ, 10000 tờ rơi]",
		"350 100 cái":           "ambiguous [350.100đ, cái]",
		"1tr hai":               "ambiguous [1.000.000đ, hai 1.200.000đ]",
		"1 triệu Hai trăm áo":   "ambiguous [1.000.000đ, Hai trăm áo 1.200.000đ, áo]",
		"1tr hai trăm rưỡi":     "ambiguous [1.000.000đ, hai trăm rưỡi]",
		"1tr linh năm":          "ambiguous [1.000.000đ, linh năm]",
		"1tr2 rưỡi":             "ambiguous [1.200.000đ, rưỡi]",
		"2 triệu rưỡi Mai":      "ambiguous [2.000.000đ, rưỡi Mai 2.500.000đ, Mai]",
		"15k ruoi":              "ambiguous [15.000đ, ruoi 15.500đ]",
		"1tr 2 áo":              "ambiguous [1.000.000đ, 2 áo 1.200.000đ, áo]",
		"1tr 50 Mai":            "ambiguous [1.000.000đ, 50 Mai]",
		"500000 Ngan":           "ambiguous [500.000đ, Ngan 500.000.000đ]",
		"500k x2":               "ambiguous [500.000đ, x2 1.000.000đ, 500k x2]",
		"500k + 30k ship":       "ambiguous [500.000đ, + 30k ship 530.000đ, 500k + 30k ship]",
		"500k áo + 30k ship":    "ambiguous [500.000đ, áo + 30k ship 530.000đ, 500k áo + 30k ship]",
		"500k áo+ship 30k":      "ambiguous [500.000đ, áo+ship 30k 530.000đ, 500k áo+ship 30k]",
		"1tr + 50k mũ +30k":     "ambiguous [1.000.000đ, + 50k mũ +30k 1.080.000đ, 1tr + 50k mũ +30k]",
		"500k áo + 30k x2":      "ambiguous [500.000đ, áo + 30k x2]",
		"500k áo (giảm 50k)":    "ambiguous [500.000đ, áo (giảm 50k)]",
		"500k áo -50k":          "ambiguous [500.000đ, áo -50k]",
		"500k cọc 200k":         "ambiguous [500.000đ, cọc 200k]",
		"100k + 50k x 2 áo":     "ambiguous [100.000đ, + 50k x 2 áo 200.000đ, 100k + 50k x 2 áo]",
		"500k + 2 áo":           "ambiguous [500.000đ, + 2 áo]",
		"1m8 nệm 3tr2":          "ambiguous [1.800.000đ, nệm 3tr2 3.200.000đ, 1m8 nệm]",
		"4m5 vải lụa 900k":      "ambiguous [4.500.000đ, vải lụa 900k 900.000đ, 4m5 vải lụa]",
		"18k nhẫn vàng 5tr":     "ambiguous [18.000đ, nhẫn vàng 5tr 5.000.000đ, 18k nhẫn vàng]",
		"Mai 500k":              "unreadable [500.000đ, Mai]",
		"":                      "missing []",
		"500 Mai":               "small []",
		"350 2 áo":              "small []",
		"-500k":                 "negative []",
		"0":                     "zero []",
	} {
		readings, err := Read(typed)
		if got := fmt.Sprint(strings.TrimPrefix(fault.Code(err), "amount_"), " ", readings); got != want {
			t.Errorf("%q gave %s, want %s", typed, got, want)
		}
	}
}

var lines = flag.Int("lines", 400, "how many commands the seeded test types")

func TestEveryLineThatIsOfferedIsUnderstoodAsItReads(t *testing.T) {
	t.Parallel()
	words := strings.Fields("2 12 500 000 500k 1tr 1tr5 150000 0901234567 triệu k đ đồng hồ hai trăm rưỡi áo Mai x2 + 1m8 2m , 1tr,")
	random := rand.New(rand.NewPCG(3, 2027))
	for range *lines {
		var typed []string
		for range 1 + random.IntN(5) {
			typed = append(typed, words[random.IntN(len(words))])
		}
		expectOffersToReadBack(t, strings.Join(typed, " "))
	}
}

func FuzzRead(f *testing.F) {
	for _, typed := range []string{"500k Chị Mai", "2 500k áo", "1 triệu hai trăm", "100k + 50k x 2 áo", "Mai 1.500.000đ", "090 123 4567"} {
		f.Add(typed)
	}
	f.Fuzz(expectOffersToReadBack)
}

func expectOffersToReadBack(t *testing.T, typed string) {
	readings, err := Read(typed)
	if err == nil && len(readings) != 1 {
		t.Fatalf("%q is understood, as %v", typed, readings)
	}
	for _, offered := range readings {
		if again, err := Read(offered.String()); err != nil || again[0] != offered {
			t.Fatalf("%q offers %q, which gives %v, %v", typed, offered, again, err)
		}
	}
}
