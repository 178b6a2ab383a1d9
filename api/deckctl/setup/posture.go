package setup

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"deckd/drivers/service"
)

func (o *options) addPostureFlags(cmd *cobra.Command) {
	help := map[string]string{"loopback": "have the service send nothing onto any network", "local": "have the service run no device drivers"}
	for _, posture := range service.Postures {
		cmd.Flags().BoolFunc(posture, help[posture]+", until --"+posture+"=false", func(value string) (err error) {
			o.postures[posture], err = strconv.ParseBool(value)
			return err
		})
		cmd.MarkFlagsMutuallyExclusive(posture, "no-service")
		cmd.MarkFlagsMutuallyExclusive(posture, "undo")
	}
}

// choosePostures leaves one that the command line does not name as the service has it.
func (o *options) choosePostures() {
	o.home.SetPostures(slices.DeleteFunc(slices.Clone(service.Postures), func(posture string) bool {
		on, named := o.postures[posture]
		return named && !on || !named && !slices.Contains(o.home.Postures, posture)
	}))
}

func (o *options) describePostures() string {
	if len(o.home.Postures) == 0 {
		return ""
	}
	return "--" + strings.Join(o.home.Postures, ", --") + " and "
}
