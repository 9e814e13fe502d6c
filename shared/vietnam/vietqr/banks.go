package vietqr

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/tingting/tingting/shared/vietnam/memo"
)

// banks lists each BIN with the name that customers know, then its other names.
// The numbers follow the State Bank's letter 1589/NHNN-TT and the table of
// github.com/xuannghia/vietnam-qr-pay.
var banks = map[string][]string{
	"422589": {"CIMB"},
	"458761": {"HSBC"},
	"546034": {"CAKE", "CAKE by VPBank"},
	"546035": {"Ubank", "Ubank by VPBank"},
	"668888": {"KBank", "Kasikornbank"},
	"796500": {"DBS"},
	"801011": {"Nonghyup"},
	"963369": {"Liobank"},
	"963388": {"Timo"},
	"970400": {"SaigonBank", "SGICB", "Sai Gon Cong Thuong"},
	"970403": {"Sacombank", "STB", "Sai Gon Thuong Tin"},
	"970405": {"Agribank", "VBA"},
	"970406": {"Vikki", "DongA Bank", "DOB"},
	"970407": {"Techcombank", "TCB"},
	"970408": {"GPBank", "GPB"},
	"970409": {"Bac A Bank", "BAB"},
	"970410": {"Standard Chartered", "SCVN"},
	"970412": {"PVcomBank", "PVCB"},
	"970414": {"MBV", "OceanBank"},
	"970415": {"VietinBank", "ICB", "CTG"},
	"970416": {"ACB", "A Chau"},
	"970418": {"BIDV"},
	"970419": {"NCB"},
	"970421": {"VRB"},
	"970422": {"MBBank", "MBB", "Quan Doi"},
	"970423": {"TPBank", "TPB", "Tien Phong"},
	"970424": {"Shinhan Bank", "SHBVN"},
	"970425": {"ABBANK", "ABB", "An Binh"},
	"970426": {"MSB", "Maritime Bank"},
	"970427": {"VietABank", "VAB"},
	"970428": {"Nam A Bank", "NAB"},
	"970429": {"SCB"},
	"970430": {"PGBank", "PGB"},
	"970431": {"Eximbank", "EIB"},
	"970432": {"VPBank", "VPB"},
	"970433": {"VietBank"},
	"970434": {"Indovina Bank", "IVB"},
	"970436": {"Vietcombank", "VCB", "Ngoai Thuong"},
	"970437": {"HDBank", "HDB"},
	"970438": {"BaoViet Bank"},
	"970439": {"Public Bank", "PBVN"},
	"970440": {"SeABank", "SEAB"},
	"970441": {"VIB"},
	"970442": {"Hong Leong", "HLBVN"},
	"970443": {"SHB", "Sai Gon Ha Noi"},
	"970444": {"VCBNeo", "CBBank", "CBB"},
	"970446": {"Co-opBank"},
	"970448": {"OCB", "Phuong Dong"},
	"970449": {"LPBank", "LPB", "LienVietPostBank"},
	"970452": {"KienlongBank", "KLB"},
	"970454": {"BVBank", "Viet Capital Bank", "VCCB", "Ban Viet"},
	"970455": {"IBK HN"},
	"970456": {"IBK HCM"},
	"970457": {"Woori Bank", "WVN"},
	"970458": {"UOB", "United Overseas"},
	"970462": {"Kookmin HN"},
	"970463": {"Kookmin HCM"},
	"971025": {"MoMo"},
}

// ambiguous lists the names that can mean two banks. Money sent to the wrong
// one may reach a stranger who has the same account number there.
var ambiguous = map[string]string{
	"SAIGON":  "SCB or SaigonBank",
	"VIET":    "VietBank, VietABank or BVBank",
	"BVB":     "BVBank or BaoViet Bank",
	"IBK":     "IBK HN or IBK HCM",
	"KOOKMIN": "Kookmin HN or Kookmin HCM",
}

var binShape = regexp.MustCompile(`^\d{6}$`)

// findBank returns a bank's BIN and name. A BIN that is not listed is taken on
// trust, so that a new bank needs no new release; its name is then the number.
func findBank(nameOrBIN string) (bin, name string, err error) {
	if meanings, ok := ambiguous[withoutTitle(nameOrBIN)]; ok {
		return "", "", fmt.Errorf("%.40q can mean more than one bank: write %s", nameOrBIN, meanings)
	}
	key := nameKey(nameOrBIN)
	for bin, names := range banks {
		for _, name := range names {
			if key == bin || key == nameKey(name) {
				return bin, names[0], nil
			}
		}
	}
	if binShape.MatchString(key) {
		return key, key, nil
	}
	return "", "", fmt.Errorf("%.40q is not a known bank: give a short name such as Vietcombank, MB or ACB, or the six-digit BIN", nameOrBIN)
}

// nameKey makes "MB", "mb bank" and "Ngân hàng MB" one name.
func nameKey(name string) string {
	return strings.TrimSuffix(withoutTitle(name), "BANK")
}

// withoutTitle folds a name, and drops the "Ngân hàng TMCP" before it.
func withoutTitle(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(memo.Compact(name), "NGANHANG"), "TMCP")
}
