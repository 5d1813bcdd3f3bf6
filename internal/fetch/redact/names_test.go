package redact

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// The names are those of common sites and frameworks. The values are made up in their forms, and the lists are model-labelled.
const (
	ordinaryCookies = `sidebar_state=true sidebar:state=expanded workspace=acme-corp theme=dark color_mode=high-contrast lang=en-US locale=pt_BR
NEXT_LOCALE=zh-Hans-CN i18next=deutsch django_language=en-gb pll_language=francais wp-wpml_current_language=english tz=America%2FNew_York
timezone=Europe/Amsterdam currency=EUR i18n-prefs=USD lc-main=en_US country=Switzerland region=eu-central-1 cart_currency=GBP localization=US
logged_in=yes dotcom_user=octocat preferred_color_mode=light cpu_bucket=xlg cookieconsent_status=dismiss cookie_consent=accepted
CookieConsent=necessary viewed_cookie_policy=yes cookielawinfo-checkbox-necessary=yes accept_cookie=essential gdpr=accepted
OptanonAlertBoxClosed=2024-06-20T10:15:00.000Z wordpress_test_cookie=WP%20Cookie%20check wp-settings-time-1=1718878500
wp-settings-1=libraryContent%3Dbrowse woocommerce_items_in_cart=1 _ga=GA1.2.1234567890.1718878500 _gid=GA1.2.987654321.1718878500
_fbp=fb.1.1718878500123.123456789 wd=1920x1080 dpr=1.25 screen=2560x1440x24 device=iPhone15Pro platform=windows11 ab_variant=checkout-v2
experiment=newHomepage2024 feature_flags=darkMode,betaEditor plan=enterprise role=administrator org=northwind-traders team=platform-engineering
project=drover-docs tenant=contoso store=downtown-01 view=gridview sort_key=created_at sortKey=publishedDate project_key=PLATFORM
layout=comfortable font_size=medium page_size=100 docs_version=v2.14.0 version=release-2024.06 last_visit=2024-06-20 over18=true
age_verified=true birthtime=631152001 author=shakespeare authority=federal keyboard=dvorak keywords=gardening monkey=capuchin
passenger=economy compass=northwest bypass_cache=always residence=portugal president=lincoln inside=kitchen assessment=complete
design=material pinned=dashboard auth_method=password auth_provider=google token_type=Bearer session_type=interactive session_expires=1718878500
has_session=true is_auth=false auth=true session=active remember_me=true show_password=false returnTo=/settings/profile
redirect_uri=https://app.example.com/callback utm_source=newsletter zip=94103 geo=US-CA-SanFrancisco username=ann.smith channel=stable
lib=internationalization editor=VisualStudioCode toolchain=x86_64-unknown-linux-gnu codec=h264baseline`
	ordinaryHeaders = `Api-Version=2024-06-20 X-GitHub-Api-Version=2022-11-28 Stripe-Version=2024-09-30.acacia Notion-Version=2022-06-28
anthropic-version=2023-06-01 x-ms-version=2021-08-06 OData-Version=4.0 Accept=application/vnd.github+json Accept-Language=en-US,en;q=0.9
Referer=https://example.com/a1B2c3D4e5 X-Requested-With=XMLHttpRequest X-Forwarded-For=203.0.113.195 X-Forwarded-Proto=https
X-Forwarded-Host=docs.example.com X-Tenant=acme-corp X-Workspace=engineering X-Environment=production X-Client-Name=documentation
X-Client-Version=12.4.1-beta.2 X-App-Platform=android X-Timezone=Asia/Kolkata X-Locale=nl-NL Prefer=return=representation X-Preview=true
X-Auth-Method=certificate X-Author=marketing X-Cache-Key=homepage X-Sidebar=collapsed ngrok-skip-browser-warning=true HX-Request=true
X-Amz-Date=20240620T101500Z X-Inertia-Partial-Component=Users/Index apollographql-client-name=storefront X-Mode=full`

	secretCookies = `sid=abcd SID=tulips connect.sid=s%3Aabc.def PHPSESSID=plainwords JSESSIONID=node01 ASP.NET_SessionId=letmein sessionid=opensesame
_gitlab_session=opensesame user_session=opensesame laravel_session=opensesame csrftoken=opensesame XSRF-TOKEN=opensesame
__Secure-next-auth.session-token=opensesame access_token=opensesame refreshToken=opensesame jwt=opensesame auth=opensesame token_v2=opensesame
password=password wp-postpass_x=$P$Bx7Kq2mZ9vL pwd=guest1 pin=1234 site_password=2024-06-20 session_prod=tulip2024 _x=9f8e7d6c
li_at=AQEDAR3kx9QFz7Lw theme=Zm9vYmFyc2VjcmV0 d=xoxd-7Hq2Lm9Zk4Tp id=550e8400-e29b-41d4-a716-446655440000 lang=d41d8cd98f00b204e9800998ecf8427e`
	secretHeaders = `Authorization=opensesame X-Api-Key=opensesame apikey=opensesame X-APIKEY=opensesame X-Auth-Token=opensesame PRIVATE-TOKEN=opensesame
Ocp-Apim-Subscription-Key=opensesame X-RapidAPI-Key=opensesame CF-Access-Client-Secret=opensesame X-Password=tulip X-Key=tulip
x-vercel-protection-bypass=Kx8fQ2mPz7LwR4tN X-Custom=Zm9v+YmFy/c2VjcmV0== X-Id=AKIAQ7XW3ZP5KD2MRT6B`
)

func TestOnlySecretsAreSecret(t *testing.T) {
	for _, c := range []struct {
		pairs     string
		secretsOf func(name, value string) []string
		secret    bool
	}{
		{ordinaryCookies, CookieSecrets, false}, {ordinaryHeaders, HeaderSecrets, false},
		{secretCookies, CookieSecrets, true}, {secretHeaders, HeaderSecrets, true},
	} {
		pairs := strings.Fields(c.pairs)
		t.Logf("%d pairs, secret: %v", len(pairs), c.secret)
		for _, pair := range pairs {
			name, value, _ := strings.Cut(pair, "=")
			want := value
			if c.secret {
				want = Mark
			}
			if got := NewSet(c.secretsOf(name, value)).RedactString(value); got != want {
				t.Errorf("%s became %q", pair, got)
			}
		}
	}
}

func TestPartsOfAValue(t *testing.T) {
	basic := func(login string) string { return "Basic " + base64.StdEncoding.EncodeToString([]byte(login)) }
	for _, c := range []struct{ name, value, page, want string }{
		{"Authorization", "Bearer tulip", "Bearer of a tulip, or tulips", "Bearer of a REDACTED, or tulips"},
		{"Authorization", basic("documentation:admin"), "documentation for admin, by an administrator", "documentation for REDACTED, by an administrator"},
		{"Authorization", basic("opensesame:"), "opensesame", Mark},
		{"X-State", `{"theme":"solarized","t":"Kx8fQ2mPz7LwR4tN"}`, "solarized Kx8fQ2mPz7LwR4tN", "solarized REDACTED"},
	} {
		if got := NewSet(HeaderSecrets(c.name, c.value)).RedactString(c.page); got != c.want {
			t.Errorf("%s: got %q, want %q", c.value, got, c.want)
		}
	}
}

func TestTypedText(t *testing.T) {
	for selector, want := range map[string]bool{
		"input[type=password]": true, "#field2": true, "#search-token": true, "input[name=q]": false, "#searchBox": false, "select#size": false,
	} {
		if got := IsSecretInput(selector, "running shoes"); got != want {
			t.Errorf("%s: got %v", selector, got)
		}
	}
}

func TestRandomKeysAreSecretUnderAnyName(t *testing.T) {
	const keys = 2000
	for name, encode := range map[string]func([]byte) string{
		"hex": hex.EncodeToString, "base64": base64.StdEncoding.EncodeToString, "base64url": base64.RawURLEncoding.EncodeToString,
		"base32": base32.StdEncoding.EncodeToString,
	} {
		for _, c := range []struct{ bytes, mostMissed int }{{12, keys / 20}, {16, keys / 100}, {32, 0}} {
			dice, missed := rand.NewChaCha8([32]byte{1}), 0
			for range keys {
				key := make([]byte, c.bytes)
				_, _ = dice.Read(key) // it never fails
				if !slices.Contains(CookieSecrets("x", encode(key)), encode(key)) {
					missed++
				}
			}
			t.Logf("%s of %d bytes: %d of %d missed", name, c.bytes, missed, keys)
			if missed > c.mostMissed {
				t.Errorf("%s of %d bytes: at most %d may be missed", name, c.bytes, c.mostMissed)
			}
		}
	}
}
