// The status bar: a player's purse on line 0, and whoever is under the crosshair on line 1.

float has_status_bar, told_of_id;

void() hud_start =
{
    has_status_bar = has_extension("PEGASUS_STATUSBAR");
};

void() hud_connect =
{
    if (!has_status_bar)
        return;
    sbar_text(self, 0, "Health %i4\n5  Credits %i5\n6  Feathers %i6");
    sbar_auto_id(self, TRUE);
    self.sbar_medic = self.colormap == 1;   // the first player is the vet, who sees how others fare
};

void() hud_think =
{
    if (!has_status_bar)
        return;
    sbar_value(self, 4, self.health);
    if (has_loot) {
        sbar_value(self, 5, loot_credits(self));
        sbar_value(self, 6, loot_owned(self, "feather"));
    }
    if (!told_of_id && sbar_render(self, 1) != "") {
        told_of_id = TRUE;
        say_time();
        dprint(self.netname, "'s status bar spots", sbar_render(self, 1), ".\n");
    }
};
