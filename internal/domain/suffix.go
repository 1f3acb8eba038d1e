package domain

import (
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// SubdomainRegistries are domains whose holders sell names under them, as a registry does. The
// ICANN section of the public suffix list omits them. The list is sorted.
var SubdomainRegistries = []string{
	"abkhazia.su", "ac.ru", "adygeya.ru", "adygeya.su", "ae.org", "africa.com", "aktyubinsk.su",
	"arkhangelsk.su", "armenia.su", "art.pl", "ashgabad.su", "azerbaijan.su", "balashov.su", "bashkiria.ru",
	"bashkiria.su", "bir.ru", "biz.at", "biz.dk", "biz.ua", "br.com", "bryansk.su", "bukhara.su", "cbg.ru",
	"cc.ua", "chimkent.su", "cn.com", "co.ca", "co.com", "co.cz", "co.dk", "co.krd", "co.nl", "co.no", "co.pl",
	"co.ro", "co.ua", "com.de", "com.ru", "com.se", "dagestan.ru", "dagestan.su", "de.com",
	"east-kazakhstan.su", "edu.krd", "edu.ru", "eu.com", "eu.org", "exnet.su", "firm.dk", "gb.net", "gda.pl",
	"gdansk.pl", "gdynia.pl", "georgia.su", "gliwice.pl", "gov.ru", "gr.com", "grozny.ru", "grozny.su",
	"hk.com", "hk.org", "hu.net", "in.net", "inc.hk", "inf.ua", "info.at", "int.ru", "it.com", "ivanovo.su",
	"jambyl.su", "jp.net", "jpn.com", "kalmykia.ru", "kalmykia.su", "kaluga.su", "karacol.su", "karaganda.su",
	"karelia.su", "khakassia.su", "krakow.pl", "krasnodar.su", "kurgan.su", "kustanai.ru", "kustanai.su",
	"lenug.su", "ltd.hk", "ltd.ua", "mangyshlak.su", "marine.ru", "med.pl", "mex.com", "mil.ru", "mordovia.ru",
	"mordovia.su", "msk.ru", "msk.su", "murmansk.su", "mytis.ru", "nalchik.ru", "nalchik.su", "navoi.su",
	"net.ru", "north-kazakhstan.su", "nov.ru", "nov.su", "nyc.mn", "obninsk.su", "org.ru", "penza.su",
	"pokrovsk.su", "poznan.pl", "pp.ru", "pp.ua", "priv.at", "pyatigorsk.ru", "radio.am", "radio.fm", "reg.dk",
	"ru.com", "ru.net", "sa.com", "se.net", "shop.ro", "sochi.su", "sopot.pl", "spb.ru", "spb.su", "store.dk",
	"tashkent.su", "termez.su", "togliatti.su", "troitsk.su", "tselinograd.su", "tula.su", "tuva.su", "uk.com",
	"uk.net", "us.com", "us.org", "vladikavkaz.ru", "vladikavkaz.su", "vladimir.ru", "vladimir.su",
	"vologda.su", "web.in", "wroc.pl", "xn--41a.xn--p1acf", "xn--80aaa0cvac.xn--p1acf", "xn--90a1af.xn--p1acf",
	"xn--90amc.xn--p1acf", "xn--c1avg.xn--p1acf", "xn--h1ahn.xn--p1acf", "xn--h1aliz.xn--p1acf",
	"xn--j1adp.xn--p1acf", "xn--j1aef.xn--p1acf", "xn--j1ael8b.xn--p1acf", "za.com", "za.net", "za.org",
	"zakopane.pl",
}

// findPublicSuffix returns the longest suffix of host under which names are registered.
func findPublicSuffix(host string) string {
	beforeTLD, _, hasDot := strings.CutLast(host, ".")
	if !hasDot {
		return host
	}
	lastTwoLabels := host[strings.LastIndexByte(beforeTLD, '.')+1:]
	if _, found := slices.BinarySearch(SubdomainRegistries, lastTwoLabels); found {
		return lastTwoLabels
	}
	// PublicSuffix returns the longest matching rule, which may be a private one such as
	// github.io. Remove labels until the result is itself an ICANN rule.
	suffix, _ := publicsuffix.PublicSuffix(host)
	for {
		_, parent, ok := strings.Cut(suffix, ".")
		if !ok {
			return suffix
		}
		if rule, icann := publicsuffix.PublicSuffix(suffix); icann && rule == suffix {
			return suffix
		}
		suffix = parent
	}
}
