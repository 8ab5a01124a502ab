// Tests of the extension builtins: pegasus test qc/tests

float kills;

void() worldspawn = {};
void() PutClientInServer = { self.health = 100; self.movetype = MOVETYPE_WALK; };
void() ClientKill = { kills += 1; self.health = 0; };

void() test_checkextension_offers_only_what_is_whole = {
    float count = tokenize("DP_QC_SINCOSSQRTPOW DP_QC_ASINACOSATANATAN2TAN DP_QC_MINMAXBOUND DP_QC_FINDFLOAT DP_QC_FINDCHAIN DP_QC_COPYENTITY DP_QC_ETOS DP_QC_SPRINTF FTE_STRINGS frik_file KRIMZON_SV_PARSECLIENTCOMMAND");
    assert_equal(count, 11);
    for (float i = 0; i < count; i++)
        assert(checkextension(argv(i)), argv(i));
    assert(!checkextension("DP_QC_GETSURFACE"));
    assert(!checkextension("FTE_SV_POINTPARTICLES"));
    assert(!checkextension("EXT_CSQC"));
    assert(!checkextension(""));
};
